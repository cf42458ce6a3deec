"""The tables, as numbered migrations. A released migration is never edited: add another."""

from collections.abc import Mapping

from zadan.store.database import Sql
from zadan.values.errors import StoreError

_ROOMS_AND_MESSAGES = """
CREATE TABLE rooms (
    id {serial},
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    outline TEXT NOT NULL,                       -- The little of the setup that a list of rooms needs.
    updated DOUBLE PRECISION NOT NULL,
    version BIGINT NOT NULL DEFAULT 0,           -- Rises with every change, so a cache can tell.
    revision BIGINT NOT NULL DEFAULT 0,          -- Rises when the setup changes.
    head BIGINT,
    position BIGINT NOT NULL DEFAULT 0,          -- The head's.
    last_id BIGINT NOT NULL DEFAULT 0,
    indexed BIGINT NOT NULL DEFAULT 0,           -- The position up to which `terms` is filled.
    holder TEXT,                                 -- Of the lease.
    fence BIGINT NOT NULL DEFAULT 0,
    expires DOUBLE PRECISION NOT NULL DEFAULT 0,
    tokens_in BIGINT NOT NULL DEFAULT 0,
    tokens_out BIGINT NOT NULL DEFAULT 0,
    tokens_cached BIGINT NOT NULL DEFAULT 0,
    UNIQUE (owner, name)
);
CREATE INDEX rooms_roaming ON rooms (owner) WHERE outline LIKE '%"roaming":["%';

-- Apart from `rooms`, whose row is rewritten for every message, because a cast can be megabytes.
CREATE TABLE setups (
    room BIGINT PRIMARY KEY REFERENCES rooms ON DELETE CASCADE,
    body TEXT NOT NULL
);

CREATE TABLE audiences (
    room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
    id BIGINT NOT NULL,
    members TEXT NOT NULL,
    PRIMARY KEY (room, id)
) {clustered};

CREATE TABLE messages (
    room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
    id BIGINT NOT NULL,
    parent BIGINT,
    position BIGINT,                             -- Rises along the current branch. NULL off it.
    author_id TEXT NOT NULL,
    author TEXT NOT NULL,
    audience BIGINT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    status TEXT NOT NULL,
    backlog INTEGER NOT NULL,
    request_key TEXT,                            -- Lets a client send a line twice and store it once.
    text TEXT NOT NULL,
    detail TEXT NOT NULL,
    PRIMARY KEY (room, id)
);
CREATE UNIQUE INDEX messages_on_branch ON messages (room, position) WHERE position IS NOT NULL;
CREATE INDEX messages_said ON messages (room, position) WHERE backlog = 0;
CREATE INDEX messages_off_branch ON messages (room, parent) WHERE position IS NULL;
CREATE INDEX messages_by_time ON messages (room, at, id);
CREATE UNIQUE INDEX messages_by_key ON messages (room, request_key) WHERE request_key IS NOT NULL;

CREATE TABLE terms (
    room BIGINT NOT NULL,
    term TEXT NOT NULL,
    position BIGINT NOT NULL,
    audience BIGINT NOT NULL,
    PRIMARY KEY (room, term, position)
) {clustered};

CREATE TABLE steps (
    room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
    reader TEXT NOT NULL,
    track TEXT NOT NULL,                         -- Memory modes that step differently keep apart.
    through BIGINT NOT NULL,
    made_at BIGINT NOT NULL,
    summary TEXT NOT NULL,
    summarised BIGINT NOT NULL,
    PRIMARY KEY (room, reader, track, through)
);
"""

# Whatever holds a message's words refers to that message, and so is erased with it.
_PRACTICE = """
CREATE TABLE practised (                         -- A learner's lines in the language that they practise.
    room BIGINT NOT NULL,
    message BIGINT NOT NULL,
    person TEXT NOT NULL,
    language TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    mistake TEXT,
    correction TEXT,
    PRIMARY KEY (room, message),
    FOREIGN KEY (room, message) REFERENCES messages ON DELETE CASCADE
);
CREATE INDEX practised_by_person ON practised (person, at);

CREATE TABLE help (
    room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
    person TEXT NOT NULL,
    question TEXT NOT NULL,                      -- A digest.
    message BIGINT,
    answer TEXT NOT NULL,
    PRIMARY KEY (room, person, question),
    FOREIGN KEY (room, message) REFERENCES messages ON DELETE CASCADE
);
CREATE INDEX help_by_message ON help (room, message);

CREATE TABLE cards (
    id {serial},
    person TEXT NOT NULL,
    kind TEXT NOT NULL,
    language TEXT NOT NULL,
    front TEXT NOT NULL,
    back TEXT NOT NULL,
    reading TEXT NOT NULL,
    room BIGINT,                                 -- A correction's line. A word outlives its line.
    message BIGINT,
    whispered INTEGER NOT NULL,
    saved DOUBLE PRECISION NOT NULL,
    learned DOUBLE PRECISION,
    due DOUBLE PRECISION NOT NULL,
    schedule TEXT,                               -- The scheduler's own state, from the first review on.
    UNIQUE (person, kind, language, front),
    FOREIGN KEY (room, message) REFERENCES messages ON DELETE CASCADE
);
CREATE INDEX cards_by_due ON cards (person, due);
CREATE INDEX cards_by_message ON cards (room, message);

CREATE TABLE card_notes (
    card BIGINT PRIMARY KEY REFERENCES cards ON DELETE CASCADE,
    room BIGINT NOT NULL,
    message BIGINT NOT NULL,
    note TEXT NOT NULL,
    FOREIGN KEY (room, message) REFERENCES messages ON DELETE CASCADE
);
CREATE INDEX card_notes_by_message ON card_notes (room, message);
"""

_ACCOUNTS = """
CREATE TABLE accounts (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    folded TEXT NOT NULL UNIQUE,
    standing TEXT NOT NULL DEFAULT 'invited',
    grants TEXT NOT NULL DEFAULT '[]',
    rate BIGINT NOT NULL,
    budget BIGINT NOT NULL,
    minute DOUBLE PRECISION NOT NULL DEFAULT 0,  -- When the count of `requests` began.
    requests BIGINT NOT NULL DEFAULT 0,
    day DOUBLE PRECISION NOT NULL DEFAULT 0,     -- When the count of `spent` began.
    spent BIGINT NOT NULL DEFAULT 0
);
INSERT INTO accounts (id, name, folded, standing, rate, budget) VALUES ('@owner', '', '', 'active', 0, 0);

CREATE TABLE tokens (
    id {serial},
    person TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    digest TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    label TEXT NOT NULL,
    created DOUBLE PRECISION NOT NULL,
    expires DOUBLE PRECISION NOT NULL
);
CREATE INDEX tokens_by_person ON tokens (person);

CREATE TABLE members (
    room BIGINT NOT NULL REFERENCES rooms ON DELETE CASCADE,
    person TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    name TEXT,                                   -- Theirs for the room. NULL once they have left it.
    PRIMARY KEY (room, person),
    UNIQUE (person, name)
);
"""

MIGRATIONS = (_ROOMS_AND_MESSAGES, _PRACTICE, _ACCOUNTS)


def is_current(sql: Sql) -> bool:
    return _applied(sql) == len(MIGRATIONS)


def migrate(sql: Sql, dialect: Mapping[str, str]) -> None:
    """Apply the missing migrations. The caller holds a lock that keeps other processes out."""
    sql.execute("CREATE TABLE IF NOT EXISTS migrations (number INTEGER PRIMARY KEY)")
    applied = _applied(sql)
    for number, script in enumerate(MIGRATIONS[applied:], applied + 1):
        for statement in script.format_map(dialect).split(";\n")[:-1]:
            sql.execute(statement)
        sql.execute("INSERT INTO migrations VALUES (?)", (number,))


def _applied(sql: Sql) -> int:
    [(count,)] = sql.execute("SELECT count(*) FROM migrations")
    if count > len(MIGRATIONS):
        raise StoreError("A newer zadan wrote this database. Upgrade zadan to open it.")
    return int(count)
