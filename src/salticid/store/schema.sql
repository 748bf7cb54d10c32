-- One shard. Times are seconds since 1970.

CREATE TABLE hosts (
    id         INTEGER PRIMARY KEY,
    name       TEXT NOT NULL UNIQUE,  -- With the port, if it is not the scheme's own.
    site       TEXT NOT NULL,         -- The registered domain.
    rest_until REAL NOT NULL DEFAULT 0,
    problem    TEXT,                  -- Why the last run gave up on the host.
    detail     TEXT
);
CREATE INDEX hosts_by_site ON hosts (site);
CREATE INDEX hosts_with_problems ON hosts (id) WHERE problem IS NOT NULL;

CREATE TABLE robots (
    origin     TEXT PRIMARY KEY,
    fetched_at REAL NOT NULL,
    body       BLOB NOT NULL
);

-- Every URL that the crawl has met. The queued ones are the frontier.
CREATE TABLE urls (
    id       INTEGER PRIMARY KEY,
    url      TEXT NOT NULL UNIQUE,
    depth    INTEGER NOT NULL,
    source   TEXT,
    text     TEXT NOT NULL,
    kind     TEXT NOT NULL,
    hops     INTEGER NOT NULL,
    referral INTEGER NOT NULL,
    priority REAL NOT NULL,
    attempts INTEGER NOT NULL,
    clues    TEXT NOT NULL,  -- JSON, in a crawl that ranks its links: see focus/clues.py.
    host     INTEGER NOT NULL REFERENCES hosts,
    state    TEXT NOT NULL,
    reason   TEXT NOT NULL,
    detail   TEXT NOT NULL,              -- For a redirect, its target.
    again    INTEGER NOT NULL DEFAULT 0, -- The next run queues it again.
    signs    INTEGER NOT NULL DEFAULT 0, -- Whether its links look like actions: see web/actions/links.py.
    rank     INTEGER NOT NULL DEFAULT 0, -- For these two, see model/visit.py.
    nesting  INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX queue ON urls (host, rank DESC, priority DESC) WHERE state = 'queued';
CREATE INDEX urls_by_reason ON urls (host, reason) WHERE reason != '';
CREATE INDEX seeds ON urls (id) WHERE depth = 0;
CREATE INDEX urls_to_try_again ON urls (id) WHERE again;

-- The committed length of each WARC file. A file is listed here before it is made.
CREATE TABLE warcs (
    id     INTEGER PRIMARY KEY,
    name   TEXT NOT NULL,
    length INTEGER NOT NULL
);

CREATE TABLE fetches (
    id           INTEGER PRIMARY KEY,
    url          TEXT NOT NULL,
    fetched_at   REAL NOT NULL,
    status       INTEGER,
    error        TEXT,
    bytes        INTEGER NOT NULL,
    content_type TEXT NOT NULL,
    digest       TEXT,
    warc         INTEGER REFERENCES warcs,  -- Where the response record is, if one was kept.
    offset       INTEGER,
    length       INTEGER,
    original     INTEGER REFERENCES fetches,  -- If the record is a revisit, the response that it repeats.
    method       TEXT                         -- NULL for a GET.
);
CREATE INDEX fetches_in_order ON fetches (fetched_at);
CREATE INDEX fetches_of_url ON fetches (url);

-- What a page was from `since` until `until`. A version that is `gone` is a 404, a 410, a soft 404 or a redirect.
CREATE TABLE versions (
    fetch  INTEGER PRIMARY KEY REFERENCES fetches,
    url    INTEGER NOT NULL REFERENCES urls,
    host   INTEGER NOT NULL REFERENCES hosts,
    since  REAL NOT NULL,
    until  REAL,
    gone   INTEGER NOT NULL,
    flags  TEXT NOT NULL,  -- Words, such as noindex and truncated.
    score  REAL
);
CREATE INDEX versions_of_url ON versions (url, since);
CREATE INDEX versions_of_host ON versions (host);

-- The URLs that have been asked for again.
CREATE TABLE revisits (
    url      INTEGER PRIMARY KEY REFERENCES urls,
    fetch    INTEGER NOT NULL REFERENCES fetches,  -- The last whole response.
    etag     TEXT,                                 -- As the last answer gave them.
    modified TEXT,
    first_at REAL,
    last_at  REAL NOT NULL,
    entries  INTEGER                               -- Of a sitemap or a feed.
);

-- What `refresh` expects of each page. refresher/round.py describes the columns.
CREATE TABLE outlooks (
    url            INTEGER PRIMARY KEY REFERENCES urls,
    checked_at     REAL NOT NULL,
    changes        REAL NOT NULL,
    seconds        REAL NOT NULL,
    recent_changes REAL NOT NULL,
    recent_seconds REAL NOT NULL,
    expires        REAL NOT NULL,
    hints          INTEGER NOT NULL,
    weight         REAL NOT NULL,
    host           INTEGER NOT NULL,
    shape          INTEGER NOT NULL
);

CREATE TABLE links (
    fetch INTEGER PRIMARY KEY REFERENCES fetches,
    texts BLOB NOT NULL  -- A JSON object: the text of the link to each target.
);

-- The versions whose assets have been looked for.
CREATE TABLE loads (
    fetch INTEGER PRIMARY KEY REFERENCES fetches,
    kinds BLOB  -- A JSON object: the kind of each asset that its scripts load. NULL if they have not been run.
);

-- Links on their way to a shard. A row goes once that shard has committed them.
CREATE TABLE outbox (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    shard  INTEGER NOT NULL,
    visits BLOB NOT NULL
);

-- Links to judge again. An empty site means all of them.
CREATE TABLE reviews (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    site   TEXT NOT NULL,
    reason TEXT NOT NULL,
    UNIQUE (site, reason)
);

-- What policies have saved, as JSON.
CREATE TABLE memory (
    owner TEXT NOT NULL,
    key   TEXT NOT NULL,
    value BLOB NOT NULL,
    PRIMARY KEY (owner, key)
);

-- Totals, kept by the triggers below, so that `status` never has to count.
CREATE TABLE counts (
    name   TEXT NOT NULL,  -- A state of urls, or pages, scored, relevant, states, events or resets.
    reason TEXT NOT NULL,
    n      INTEGER NOT NULL,
    PRIMARY KEY (name, reason)
) WITHOUT ROWID;
INSERT INTO counts VALUES ('pages', '', 0);

CREATE TRIGGER url_added AFTER INSERT ON urls BEGIN
    INSERT INTO counts VALUES (new.state, new.reason, 1) ON CONFLICT DO UPDATE SET n = n + 1;
END;
CREATE TRIGGER url_changed AFTER UPDATE OF state, reason ON urls BEGIN
    UPDATE counts SET n = n - 1 WHERE name = old.state AND reason = old.reason;
    INSERT INTO counts VALUES (new.state, new.reason, 1) ON CONFLICT DO UPDATE SET n = n + 1;
END;
CREATE TRIGGER version_added AFTER INSERT ON versions WHEN new.until IS NULL AND NOT new.gone BEGIN
    UPDATE counts SET n = n + 1 WHERE name = 'pages';
END;
CREATE TRIGGER version_ended AFTER UPDATE OF until ON versions WHEN old.until IS NULL AND NOT old.gone BEGIN
    UPDATE counts SET n = n - 1 WHERE name = 'pages';
END;

-- In a focused crawl, what made the score of each page's current version.
CREATE TABLE scores (
    url      INTEGER PRIMARY KEY REFERENCES urls,
    relevant INTEGER NOT NULL,
    grounds  BLOB NOT NULL  -- JSON.
);
CREATE TRIGGER score_added AFTER INSERT ON scores BEGIN
    INSERT INTO counts VALUES ('scored', '', 1), ('relevant', '', new.relevant)
        ON CONFLICT DO UPDATE SET n = n + excluded.n;
END;
CREATE TRIGGER score_removed AFTER DELETE ON scores BEGIN
    UPDATE counts SET n = n - iif(name = 'scored', 1, old.relevant) WHERE name IN ('scored', 'relevant');
END;

-- What a browser made of a response, as a record of its own in the WARC.
CREATE TABLE renderings (
    fetch  INTEGER PRIMARY KEY REFERENCES fetches,
    digest TEXT NOT NULL,
    warc   INTEGER NOT NULL REFERENCES warcs,
    offset INTEGER NOT NULL,
    length INTEGER NOT NULL
);
-- Where each response's content is: its rendering, if it has one.
CREATE VIEW contents AS SELECT id AS fetch, status, content_type,
    coalesce((SELECT digest FROM renderings WHERE fetch = id), digest) AS digest,
    coalesce((SELECT warc FROM renderings WHERE fetch = id), warc) AS warc,
    coalesce((SELECT offset FROM renderings WHERE fetch = id), offset) AS offset,
    coalesce((SELECT length FROM renderings WHERE fetch = id), length) AS length
    FROM fetches;
-- How a version looked, as records of their own too.
CREATE TABLE screenshots (
    fetch  INTEGER NOT NULL REFERENCES fetches,
    kind   TEXT NOT NULL,  -- view or thumbnail.
    digest TEXT NOT NULL,
    warc   INTEGER NOT NULL REFERENCES warcs,
    offset INTEGER NOT NULL,
    length INTEGER NOT NULL,
    PRIMARY KEY (fetch, kind)
);
-- The pages that seemed to need a browser, and did not get one.
CREATE INDEX versions_unrendered ON versions (url) WHERE until IS NULL AND flags LIKE '%shell%';
CREATE INDEX versions_truncated ON versions (url) WHERE until IS NULL AND flags LIKE '%truncated%';
CREATE INDEX versions_refusing ON versions (host, flags) WHERE until IS NULL AND flags LIKE '%no-%';

-- The explorations of pages. One that repeats another has no `since` until it has ended, and found a difference.
CREATE TABLE apps (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    url      INTEGER NOT NULL REFERENCES urls,
    since    REAL,
    until    REAL,
    ending   TEXT,  -- done, max-events or failed. NULL until then.
    recipe   TEXT,  -- A digest of the options that it ended under.
    worn_out BLOB,  -- JSON: the events that it leaves, since they showed nothing on the site's other pages.
    untried  TEXT   -- JSON: how many controls it had not tried when it ended, by reason.
);
CREATE INDEX apps_of_url ON apps (url);
CREATE INDEX apps_cut_short ON apps (ending) WHERE ending != 'done' AND until IS NULL;

-- Each different thing that a tab has shown. `look` and `html` are compressed with zlib.
CREATE TABLE views (
    app   INTEGER NOT NULL REFERENCES apps,
    name  TEXT NOT NULL,
    state TEXT NOT NULL,  -- The name of the first view that is equivalent.
    look  BLOB NOT NULL,  -- JSON: the address, the lines of text and the controls.
    html  BLOB,           -- Only for the first view of a state.
    UNIQUE (app, name)
);

-- Each event that was fired, and each reset. The graph is worked out from these.
CREATE TABLE moves (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    app          INTEGER NOT NULL REFERENCES apps,
    source       TEXT,  -- A view. NULL for a reset.
    event        TEXT NOT NULL,
    target       TEXT NOT NULL,
    seconds      REAL NOT NULL,
    asked_server INTEGER NOT NULL,
    made_at      REAL NOT NULL,
    label        TEXT NOT NULL,
    calls        BLOB NOT NULL,  -- JSON: the method, URL and outcome of each request.
    error        TEXT
);
CREATE INDEX moves_of_app ON moves (app);

CREATE TRIGGER view_added AFTER INSERT ON views WHEN new.name = new.state BEGIN
    INSERT INTO counts VALUES ('states', '', 1) ON CONFLICT DO UPDATE SET n = n + 1;
END;
CREATE TRIGGER view_regrouped AFTER UPDATE OF state ON views BEGIN
    UPDATE counts SET n = n + (new.name = new.state) - (old.name = old.state) WHERE name = 'states';
END;
CREATE TRIGGER move_added AFTER INSERT ON moves BEGIN
    INSERT INTO counts VALUES (iif(new.source IS NULL, 'resets', 'events'), '', 1) ON CONFLICT DO UPDATE SET n = n + 1;
END;
CREATE TRIGGER page_gone AFTER INSERT ON versions WHEN new.gone BEGIN
    UPDATE counts SET n = n - (
        SELECT count(*) FROM views JOIN apps ON app = id WHERE url = new.url AND until IS NULL AND views.name = state
    ) WHERE name = 'states';
    UPDATE apps SET until = new.since WHERE url = new.url AND until IS NULL;
END;
