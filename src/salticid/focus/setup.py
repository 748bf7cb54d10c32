"""From the options of a focused crawl to its aim: checked, read and fetched before the folder is touched."""

import dataclasses
import hashlib
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from salticid.derived import embeddings
from salticid.errors import Error, UsageError
from salticid.focus import country, example_crawl, example_files, geoip, ontology_files, saved_topic, seed_search
from salticid.focus.clues import Clues
from salticid.focus.thesaurus import Thesaurus
from salticid.focus.topic import Concept, Phrase, Sample, Topic
from salticid.focus.wording import phrases_of
from salticid.inputs import seeds
from salticid.inputs.seeds import Seed
from salticid.model.job import Job
from salticid.model.visit import Visit
from salticid.store.folder import Manifest


def prepare(
    options: Mapping[str, Any], manifest: Manifest, job: Job, say: Callable[[str], None]
) -> tuple[dict[str, Any], list[Seed], "Sources"]:
    """The options with what they imply, more seeds, and what the crawl is after."""
    options = _complete(options, manifest)
    sources = Sources(dataclasses.replace(job, settings=manifest.settings.updated(options)), say)
    found, options["seed_search"] = seed_search.search(options, manifest, job.access, say)
    if not found and not job.origins:
        raise Error("There is nothing to crawl, since the search gave no seeds. Try other words, or give a URL.")
    return options, found, sources


def _complete(options: Mapping[str, Any], manifest: Manifest) -> dict[str, Any]:
    """The options, with what they imply."""
    options, settings = dict(options), manifest.settings.updated(options)
    if settings.country:
        options["country"] = country.code_of(settings.country)
        if not options["country"]:
            raise UsageError(f"--country {settings.country!r}: expected a code of two letters, such as CA or BD.")
    if settings.seed_search and not manifest.origins and options.get("scope") is None:
        options["scope"] = "host"  # A result is a page deep in its site, and seldom the top of a section.
    return options


class Sources:
    """What the aim is read from. A file that is gone, or a page that was fetched before, comes from the folder."""

    def __init__(self, job: Job, say: Callable[[str], None]) -> None:
        self._job, settings = job, job.settings
        self._digest, self._concepts = self._read_ontology(settings.ontology)
        phrases = self._widen(say) if settings.ontology else []
        rules, rules_text = None, ""
        if settings.match:
            from salticid.rules import parse
            from salticid.rules.files import read

            files = [read(Path(name)) for name in settings.match]
            rules, rules_text = parse(*files), "\n".join(file.text for file in files)
        if settings.mmdb:
            geoip.locator(settings.mmdb)
        model = embeddings.locate(settings.model, say) if settings.model else None
        if model:
            embeddings.encoder(model)
        self._samples = self._read_samples([*settings.example, *settings.counter_example])
        examples, counter_examples = (
            [sample for source in sources for sample in self._samples[source]]
            for sources in (settings.example, settings.counter_example)
        )
        self.aim = Topic(phrases, examples, counter_examples, rules, rules_text, model)

    def visits(self) -> list[Visit]:
        """For the examples that are web pages. Those within the scope go early, since they lead to their like."""
        addresses = (address_of(source) for source in self._job.settings.example if not os.path.isabs(source))
        return [Visit(url, 1, clues=Clues(1, 1.0, trail=1.0, match=1.0)) for url in addresses]

    def keep(self) -> None:
        """Once the folder is ours."""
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
        settings, thesaurus = self._job.settings, Thesaurus(self._concepts)
        chosen = [concept for name in settings.concept for concept in thesaurus.require(name)]
        if settings.topic and not chosen:
            chosen = [concept for phrase in phrases_of(settings.topic) for concept in thesaurus.find(phrase.text)]
        phrases = thesaurus.widen(chosen) if chosen or not (settings.topic or settings.example) else []
        if not (phrases or settings.topic or settings.example):
            raise UsageError(f"No label in {settings.ontology} is long enough to look for. Add --topic or --concept.")
        say(f"Ontology: {len(self._concepts):,} concepts, which add {len(phrases):,} names to the topic")
        return phrases

    def _read_samples(self, sources: list[str]) -> dict[str, list[Sample]]:
        saved = saved_topic.read_samples(self._job.folder) if sources else {}
        found, addresses = {}, {}
        for source in sources:
            if os.path.exists(source):
                found[source] = [
                    example_files.from_file(path, self._job.settings) for path in example_files.files_in(Path(source))
                ]
            elif source in saved:
                found[source] = saved[source]
            else:
                addresses[source] = address_of(source)
        fetched = example_crawl.fetch_samples(list(addresses.values()), self._job) if addresses else []
        return found | {source: [sample] for source, sample in zip(addresses, fetched, strict=True)}


def address_of(source: str) -> str:
    """A name with no scheme is more likely a mistyped file than a site, unless it has a path after a host."""
    if not re.match(r"(?i)https?://|[\w-]+(?:\.[\w-]+)+(?::\d+)?/", source):
        raise UsageError(f"The example {source} is no file, and no address that starts with http:// or https://.")
    (seed,) = seeds.from_arguments([source])
    if seed.login:
        raise UsageError("The address of an example is saved in the folder, so give its password with --auth.")
    return seed.url
