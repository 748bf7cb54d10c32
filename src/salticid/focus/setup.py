"""From the options of a focused crawl to its topic: checked, read and fetched before the folder is touched."""

import dataclasses
import hashlib
import os
import re
from collections.abc import Callable
from pathlib import Path

from salticid.derived import embeddings
from salticid.engine.shards import Shards
from salticid.errors import Error, UsageError
from salticid.feature import Launch
from salticid.focus import country, ontology_files, saved_topic, seed_search
from salticid.focus.clues import Clues
from salticid.focus.options import FocusOptions
from salticid.focus.phrases import phrases_of
from salticid.focus.thesaurus import Thesaurus
from salticid.focus.topic import Concept, Phrase, Sample, Topic
from salticid.inputs import seeds
from salticid.model.job import Job
from salticid.model.visit import Visit
from salticid.spelling import Opt
from salticid.web import urls


def prepare(launch: Launch, job: Job) -> Topic:
    """Also adds the options that are implied, the seeds that a search gives, and the examples to visit."""
    options, is_new = FocusOptions.of(job.settings), not launch.manifest.origins
    if options.country:
        launch.options["country"] = country.code_of(options.country)
        if not launch.options["country"]:
            raise UsageError(
                f"{Opt('country', options.country, as_given=True)}: expected a code of two letters, such as CA or BD."
            )
    if options.seed_search and is_new and launch.options.get("scope") is None:
        launch.options["scope"] = "host"  # A result is a page deep in its site, and seldom the top of a section.
    sources = Sources(dataclasses.replace(job, settings=launch.settings), launch.say)
    found, launch.options["seed_search"] = seed_search.search(launch)
    if not found and not job.origins:
        raise Error("There is nothing to crawl, since the search gave no seeds. Try other words, or give a URL.")
    launch.seeds += found
    launch.visits += sources.visits()
    launch.when_locked.append(sources.save)
    return sources.topic


class Sources:
    """What the topic is read from. A file that is gone, or a page that was fetched before, comes from the folder."""

    def __init__(self, job: Job, say: Callable[[str], None]) -> None:
        self._job, self._rests = job, dict[str, float]()
        self._options = options = FocusOptions.of(job.settings)
        self._digest, self._concepts = self._read_ontology(options.ontology)
        phrases = self._widen(say) if options.ontology else []
        rules, rules_text = None, ""
        if options.match:
            from salticid.rules import parse
            from salticid.rules.files import read

            files = [read(Path(name)) for name in options.match]
            rules, rules_text = parse(*files), "\n".join(file.text for file in files)
        if options.mmdb:
            country.locator(options.mmdb)
        model = embeddings.locate(options.model, say) if options.model else None
        if model:
            embeddings.encoder(model)
        self._samples = self._read_samples([*options.example, *options.counter_example])
        examples, counter_examples = (
            [sample for source in sources for sample in self._samples[source]]
            for sources in (options.example, options.counter_example)
        )
        self.topic = Topic(phrases, examples, counter_examples, rules, rules_text, model)

    def visits(self) -> list[Visit]:
        """For the examples that are web pages. Those within the scope go early, since they lead to their like."""
        addresses = (address_of(source) for source in self._options.example if not os.path.isabs(source))
        return [Visit(url, 1, clues=Clues(1, 1.0, trail=1.0, match=1.0)) for url in addresses]

    def save(self, job: Job, shards: Shards) -> None:
        """Save the examples and the concepts, and when their hosts may be asked again. The folder must be locked."""
        for host, until in self._rests.items():
            queue = shards.nearest(urls.site_of_host(host)).queue
            queue.note_host(host, max(until, queue.rest_until(host)))
        if self._samples:
            saved_topic.write_samples(self._job.folder, self._samples)
        if self._digest:
            saved_topic.write_concepts(self._job.folder, self._digest, self._concepts)

    def _read_ontology(self, name: str | None) -> tuple[str | None, list[Concept]]:
        if not name:
            return None, []
        digest, concepts = saved_topic.read_concepts(self._job.folder)
        if concepts and digest and digest.endswith(f" {name}") and not os.path.exists(name):
            return digest, concepts
        data = ontology_files.load(Path(name))
        now = f"{hashlib.sha256(data).hexdigest()} {name}"
        return now, concepts if now == digest else ontology_files.parse(data, Path(name))

    def _widen(self, say: Callable[[str], None]) -> list[Phrase]:
        options, thesaurus = self._options, Thesaurus(self._concepts)
        chosen = [concept for name in options.concept for concept in thesaurus.require(name)]
        if options.topic and not chosen:
            chosen = [concept for phrase in phrases_of(options.topic) for concept in thesaurus.find(phrase.text)]
        phrases = thesaurus.widen(chosen) if chosen or not (options.topic or options.example) else []
        if not (phrases or options.topic or options.example):
            raise UsageError(
                f"No label in {options.ontology} is long enough to look for. Add {Opt('topic')} or {Opt('concept')}."
            )
        say(f"Ontology: {len(self._concepts):,} concepts, which add {len(phrases):,} names to the topic")
        return phrases

    def _read_samples(self, sources: list[str]) -> dict[str, list[Sample]]:
        if not sources:
            return {}
        from salticid.focus import examples  # It is slow to import.

        saved = saved_topic.read_samples(self._job.folder)
        found, addresses = {}, {}
        for source in sources:
            if os.path.exists(source):
                found[source] = [
                    examples.from_file(path, self._job.settings) for path in examples.files_in(Path(source))
                ]
            elif source in saved:
                found[source] = saved[source]
            else:
                addresses[source] = address_of(source)
        fetched, self._rests = examples.fetch_samples(list(addresses.values()), self._job)
        return found | {source: [sample] for source, sample in zip(addresses, fetched, strict=True)}


def address_of(source: str) -> str:
    """A name with no scheme is more likely a mistyped file than a site, unless it has a path after a host."""
    if not re.match(r"(?i)https?://|[\w-]+(?:\.[\w-]+)+(?::\d+)?/", source):
        raise UsageError(f"The example {source} is no file, and no address that starts with http:// or https://.")
    (seed,) = seeds.from_arguments([source])
    if seed.login:
        raise UsageError(f"The address of an example is saved in the folder, so give its password with {Opt('auth')}.")
    return seed.url
