"""A crawl on a Ray cluster.

The driver (`run`) gives shards to actors (`placement`, `actors`). Each runs the ordinary engine on its own disk
(`node`) and uploads `checkpoints`, which only the driver can put in place (`manager`). Whenever a node
comes or goes, all stop, and a new term begins from the checkpoints.
"""
