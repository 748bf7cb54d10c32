"""The applications that were explored, with their states and transitions."""

import orjson

from salticid.explore.tables import explored, states_of, transitions_of
from salticid.serve.catalogs.catalog import Catalog, Update

_SCHEMA = """
    CREATE TABLE apps (app, title, states, transitions);
    CREATE TABLE states (app, id, fields);
    CREATE INDEX states_by_id ON states (id);
    CREATE INDEX states_by_app ON states (app);
    CREATE TABLE transitions (app, fields);
    CREATE INDEX transitions_by_app ON transitions (app)
"""


def _update(update: Update) -> None:
    db = update.db
    if not update.has_explored:
        return
    update.progress(0, update.reader.counts()["states", ""])
    for table in ("apps", "states", "transitions"):
        db.execute(f"DELETE FROM {table}")
    for app in explored(update.reader, None):
        states, transitions = list(states_of(app)), list(transitions_of(app))
        db.execute("INSERT INTO apps VALUES (?,?,?,?)", (app.url, states[0].title, len(states), len(transitions)))
        db.executemany("INSERT INTO states VALUES (?,?,?)", [(app.url, row.id, orjson.dumps(row)) for row in states])
        db.executemany("INSERT INTO transitions VALUES (?,?)", [(app.url, orjson.dumps(row)) for row in transitions])


CATALOG = Catalog("serve-states", _SCHEMA, _update)
