"""The curation file's schema. Migrations are appended and never edited: users keep these files."""

from sqlite_utils import Database, Migrations

# "qae1", in the file's header, tells a curation file from any other database.
APPLICATION_ID = 0x71616531

migrations = Migrations("qae")


@migrations()
def create_tables(db: Database) -> None:
    for statement in (
        f"PRAGMA application_id = {APPLICATION_ID}",
        "CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
        """CREATE TABLE types (
            id INTEGER PRIMARY KEY, name TEXT NOT NULL, description TEXT NOT NULL, roles TEXT NOT NULL)""",
        """CREATE TABLE keywords (
            type_id INTEGER NOT NULL REFERENCES types (id), text TEXT NOT NULL, position INTEGER NOT NULL,
            PRIMARY KEY (type_id, text))""",
        """CREATE TABLE rejected_keywords (
            type_id INTEGER NOT NULL REFERENCES types (id), text TEXT NOT NULL, PRIMARY KEY (type_id, text))""",
        """CREATE TABLE sentences (
            key TEXT PRIMARY KEY, doc_id TEXT NOT NULL, text TEXT NOT NULL)""",
        """CREATE TABLE judgements (
            type_id INTEGER NOT NULL REFERENCES types (id), sentence TEXT NOT NULL REFERENCES sentences (key),
            start INTEGER NOT NULL, "end" INTEGER NOT NULL, accepted INTEGER NOT NULL,
            arguments TEXT, position INTEGER NOT NULL, PRIMARY KEY (type_id, sentence, start, "end"))""",
        """CREATE TABLE audit_sentences (
            sentence TEXT PRIMARY KEY REFERENCES sentences (key), position INTEGER NOT NULL, read_for TEXT NOT NULL)""",
        """CREATE TABLE history (
            id INTEGER PRIMARY KEY, label TEXT NOT NULL, changes TEXT NOT NULL, undone INTEGER NOT NULL)""",
    ):
        db.execute(statement)
