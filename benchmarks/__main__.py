"""Run the benchmarks: all of them, or those that are named."""

import sys

from benchmarks import (
    apps,
    checkpoints,
    cluster,
    dates,
    extraction,
    faults,
    focus,
    forums,
    lab,
    meaning,
    posts,
    questions,
    ranking,
    refresh,
    rendering,
    replay,
    rules,
    scale,
    search,
    serve,
    speed,
    startup,
    strategies,
    text,
    volunteers,
)

BENCHMARKS = {
    "markdown": text.markdown,
    "first-search": text.first_search,
    "peers": speed.peers,
    "https": speed.https,
    "workers": speed.workers,
    "export": speed.export,
    "get": startup.get,
    "idle": startup.idle,
    "rendering": rendering.main,
    "hosts": scale.hosts,
    "domains": scale.domains,
    "million": scale.million,
    "queue": scale.queue,
    "costs": scale.costs,
    "extraction": extraction.main,
    "dates": dates.main,
    "posts": posts.main,
    "forums": forums.main,
    "apps": apps.main,
    "focus": focus.main,
    "focus-held-out": focus.held_out,
    "focus-search": focus.site_search,
    "focus-speed": focus.speed,
    "refresh": refresh.main,
    "sitemaps": refresh.sitemaps,
    "strategies": strategies.main,
    "lab": lab.policies,
    "lab-speed": lab.speed,
    "search": search.main,
    "ranking": ranking.main,
    "questions": questions.main,
    "meaning": meaning.main,
    "serve": serve.main,
    "replay": replay.main,
    "rules": rules.speed,
    "learning": rules.learning,
    "volunteers": volunteers.main,
    "failover": cluster.failover,
    "faults": faults.main,
    "checkpoints": checkpoints.main,
    "cluster": cluster.speed,
    "cluster-cpu": cluster.cpu,
}

names = sys.argv[1:] or list(BENCHMARKS)
if unknown := set(names) - BENCHMARKS.keys():
    sys.exit(f"There is no benchmark {min(unknown)}. Choose from {', '.join(BENCHMARKS)}.")
for name in names:
    print(f"\n== {name}", flush=True)
    BENCHMARKS[name]()
