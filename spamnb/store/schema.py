"""The tables of the ledger. docs/internals.md describes them.

They are written for SQLite, in terms that `postgres.py` can translate.
"""

FORMAT = 3

# What was learned.
_LEARNING = (
    # One row for each train or update that changed something.
    """CREATE TABLE runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        stamp TEXT NOT NULL,                  -- `Run.key`
        time REAL NOT NULL,
        command TEXT NOT NULL,
        summary TEXT NOT NULL,
        settings TEXT,                        -- JSON; for an update, only those that it changed
        wants_refit BOOLEAN NOT NULL,
        refitted BOOLEAN NOT NULL DEFAULT FALSE,  -- the table was refitted just after it
        voids_table BOOLEAN NOT NULL,         -- the table must be rebuilt before it is built on
        state TEXT NOT NULL DEFAULT 'open',   -- 'open' to undo, 'sealed' by age, or 'undone'
        format INTEGER NOT NULL DEFAULT 1,    -- of the ledger when the run was made
        teacher TEXT,
        messages TEXT                         -- JSON, to spare counting: by label, just after it
    )""",
    # What a model knows of a message is its last change since the last train.
    """CREATE TABLE changes (
        id INTEGER PRIMARY KEY,
        run INTEGER NOT NULL,
        identity BLOB NOT NULL,
        label TEXT,                           -- 'ham', 'spam', 'sent', or NULL once it is dropped
        content INTEGER,
        learned REAL NOT NULL,
        source TEXT NOT NULL,
        weight INTEGER NOT NULL DEFAULT 0,    -- this and the next two are its standing
        log_odds REAL NOT NULL DEFAULT 0,
        doubted BOOLEAN NOT NULL DEFAULT FALSE,
        vouched BOOLEAN NOT NULL DEFAULT FALSE,  -- the owner's word, even with no label
        dated REAL,                           -- the day of the mail itself
        wrapper BLOB,                         -- the identity of the report that it came in
        class TEXT,                           -- of good mail that has one
        class_weight INTEGER NOT NULL DEFAULT 0,
        deleted BOOLEAN NOT NULL DEFAULT FALSE  -- it is spam only as it was deleted unopened
    )""",
    "CREATE INDEX changes_by_identity ON changes (identity)",
    "CREATE INDEX changes_by_run ON changes (run)",
    "CREATE TABLE purged (identity BLOB, PRIMARY KEY (identity)) WITHOUT ROWID",
    """CREATE TABLE contents (
        id INTEGER PRIMARY KEY,
        identity BLOB NOT NULL,
        recipe TEXT NOT NULL,                 -- the tokenizer and its version
        attributes TEXT,                      -- JSON
        tokens BLOB NOT NULL,                 -- Zstandard
        origin TEXT,                          -- JSON
        UNIQUE (identity, recipe)
    )""",
)
INDEXES_OF_CHANGES = (
    "CREATE INDEX changes_by_wrapper ON changes (wrapper) WHERE wrapper IS NOT NULL",
    "CREATE INDEX changes_with_class ON changes (class) WHERE class IS NOT NULL",
    "CREATE INDEX changes_doubted ON changes (run) WHERE doubted",
    "CREATE INDEX changes_by_time ON changes (learned)",
    "CREATE INDEX changes_by_age ON changes (label, vouched, coalesce(dated, learned), learned)",
)
# Where mail lies, and what was moved. The module named like each table explains its columns.
FOLLOWING = (
    """CREATE TABLE accounts (
        id INTEGER PRIMARY KEY, name BLOB NOT NULL,
        started REAL DEFAULT 0, newest INTEGER DEFAULT 0, calm_since REAL DEFAULT 0,
        is_introduced BOOLEAN DEFAULT FALSE, passed REAL DEFAULT 0, needed_from REAL DEFAULT 0,
        rules_path TEXT DEFAULT '', rules TEXT DEFAULT '',
        failure TEXT DEFAULT '', troubles TEXT DEFAULT '', UNIQUE (name)
    )""",
    """CREATE TABLE folders (
        id INTEGER PRIMARY KEY, path BLOB NOT NULL, name BLOB DEFAULT x'', account INTEGER,
        role TEXT DEFAULT '', epoch TEXT DEFAULT '', floor INTEGER DEFAULT 0, token TEXT DEFAULT '',
        listed REAL DEFAULT 0, is_forgotten BOOLEAN DEFAULT FALSE, UNIQUE (path)
    )""",
    """CREATE TABLE copies (
        id INTEGER PRIMARY KEY AUTOINCREMENT, folder INTEGER NOT NULL, handle TEXT NOT NULL,
        role TEXT NOT NULL, is_read BOOLEAN NOT NULL, is_deleted BOOLEAN NOT NULL,
        keywords TEXT NOT NULL, lingers TEXT NOT NULL, found TEXT NOT NULL, message INTEGER,
        UNIQUE (folder, handle)
    )""",
    "CREATE INDEX copies_by_message ON copies (message)",
    """CREATE TABLE messages (
        id INTEGER PRIMARY KEY, account INTEGER, key BLOB, mark BLOB, identity BLOB,
        size INTEGER DEFAULT 0, arrived REAL, stamped TEXT, former BLOB, noticed REAL,
        first_side TEXT, is_old BOOLEAN DEFAULT TRUE, is_new BOOLEAN DEFAULT FALSE,
        verdict TEXT DEFAULT '', judged REAL DEFAULT 0, is_placed BOOLEAN DEFAULT FALSE,
        label TEXT, basis INTEGER, state TEXT, run INTEGER, recipe TEXT DEFAULT '',
        is_trashed BOOLEAN DEFAULT FALSE, has_changed BOOLEAN DEFAULT FALSE, followed REAL,
        side TEXT, class_name TEXT DEFAULT '', keywords TEXT, since INTEGER DEFAULT 0,
        copies INTEGER DEFAULT 0, split REAL DEFAULT 0, absence TEXT DEFAULT '',
        sender INTEGER DEFAULT 0, is_deleted BOOLEAN DEFAULT FALSE
    )""",
    "CREATE INDEX messages_by_key ON messages (key) WHERE key IS NOT NULL",
    "CREATE INDEX messages_by_mark ON messages (mark) WHERE mark IS NOT NULL",
    "CREATE INDEX messages_by_identity ON messages (identity)",
    "CREATE INDEX messages_judged ON messages (judged) WHERE judged > 0",
    "CREATE INDEX messages_changed ON messages (id) WHERE has_changed",
    "CREATE INDEX messages_new ON messages (id) WHERE is_new",
    "CREATE INDEX messages_trashed ON messages (id) WHERE is_trashed",
    """CREATE TABLE moves (
        id INTEGER PRIMARY KEY AUTOINCREMENT, account INTEGER NOT NULL, message INTEGER NOT NULL,
        source TEXT, target TEXT, sender TEXT, subject TEXT, probability REAL, rule TEXT,
        is_asked BOOLEAN, undoes INTEGER, state TEXT, run INTEGER, time REAL, folder TEXT,
        handle TEXT, epoch TEXT, since INTEGER
    )""",
    "CREATE INDEX moves_by_message ON moves (message)",
    "CREATE INDEX moves_by_state ON moves (state)",
    """CREATE TABLE refilings (
        id INTEGER PRIMARY KEY, account BLOB, folder BLOB, target BLOB, handle TEXT,
        identity BLOB, epoch TEXT, floor INTEGER
    )""",
    "CREATE TABLE digests (identity BLOB, mark BLOB, account INTEGER, time REAL)",
    "CREATE INDEX digests_by_account ON digests (account)",
)
# Of use only while a ledger is shared, so a copy leaves it behind.
SHARING = (
    "CREATE TABLE last_words (identity BLOB NOT NULL, time REAL NOT NULL)",
    "CREATE INDEX last_words_by_identity ON last_words (identity)",
)
ALL = (*_LEARNING, *INDEXES_OF_CHANGES, *FOLLOWING)
TABLES = [statement.split()[2] for statement in ALL if statement.startswith("CREATE TABLE")]
