SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA spamnb;
CREATE FUNCTION spamnb.announce() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN
        PERFORM pg_notify('spamnb', name) FROM spamnb.models WHERE id = NEW.model; RETURN NULL;
    END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE spamnb.all_accounts (
    model integer DEFAULT (current_setting('spamnb.model'::text))::integer NOT NULL,
    id bigint NOT NULL,
    name bytea NOT NULL,
    started double precision DEFAULT 0,
    newest bigint DEFAULT 0,
    calm_since double precision DEFAULT 0,
    is_introduced boolean DEFAULT false,
    passed double precision DEFAULT 0,
    needed_from double precision DEFAULT 0,
    rules_path text DEFAULT ''::text COLLATE pg_catalog."C",
    rules text DEFAULT ''::text COLLATE pg_catalog."C",
    failure text DEFAULT ''::text COLLATE pg_catalog."C",
    troubles text DEFAULT ''::text COLLATE pg_catalog."C"
);
ALTER TABLE ONLY spamnb.all_accounts ALTER COLUMN model SET (n_distinct=10);
CREATE VIEW spamnb.accounts AS
 SELECT all_accounts.id,
    all_accounts.name,
    all_accounts.started,
    all_accounts.newest,
    all_accounts.calm_since,
    all_accounts.is_introduced,
    all_accounts.passed,
    all_accounts.needed_from,
    all_accounts.rules_path,
    all_accounts.rules,
    all_accounts.failure,
    all_accounts.troubles
   FROM spamnb.all_accounts
  WHERE (all_accounts.model = ( SELECT (current_setting('spamnb.model'::text))::integer AS current_setting));
CREATE SEQUENCE spamnb.all_accounts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE spamnb.all_accounts_id_seq OWNED BY spamnb.all_accounts.id;
CREATE TABLE spamnb.all_changes (
    model integer DEFAULT (current_setting('spamnb.model'::text))::integer NOT NULL,
    id bigint NOT NULL,
    run bigint NOT NULL,
    identity bytea NOT NULL,
    label text COLLATE pg_catalog."C",
    content bigint,
    learned double precision NOT NULL,
    source text NOT NULL COLLATE pg_catalog."C",
    weight bigint DEFAULT 0 NOT NULL,
    log_odds double precision DEFAULT 0 NOT NULL,
    doubted boolean DEFAULT false NOT NULL,
    vouched boolean DEFAULT false NOT NULL,
    dated double precision,
    wrapper bytea,
    class text COLLATE pg_catalog."C",
    class_weight bigint DEFAULT 0 NOT NULL,
    deleted boolean DEFAULT false NOT NULL
);
ALTER TABLE ONLY spamnb.all_changes ALTER COLUMN model SET (n_distinct=10);
CREATE SEQUENCE spamnb.all_changes_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE spamnb.all_changes_id_seq OWNED BY spamnb.all_changes.id;
CREATE TABLE spamnb.all_contents (
    model integer DEFAULT (current_setting('spamnb.model'::text))::integer NOT NULL,
    id bigint NOT NULL,
    identity bytea NOT NULL,
    recipe text NOT NULL COLLATE pg_catalog."C",
    attributes text COLLATE pg_catalog."C",
    tokens bytea NOT NULL,
    origin text COLLATE pg_catalog."C"
);
ALTER TABLE ONLY spamnb.all_contents ALTER COLUMN model SET (n_distinct=10);
CREATE SEQUENCE spamnb.all_contents_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE spamnb.all_contents_id_seq OWNED BY spamnb.all_contents.id;
CREATE TABLE spamnb.all_copies (
    model integer DEFAULT (current_setting('spamnb.model'::text))::integer NOT NULL,
    id bigint NOT NULL,
    folder bigint NOT NULL,
    handle text NOT NULL COLLATE pg_catalog."C",
    role text NOT NULL COLLATE pg_catalog."C",
    is_read boolean NOT NULL,
    is_deleted boolean NOT NULL,
    keywords text NOT NULL COLLATE pg_catalog."C",
    lingers text NOT NULL COLLATE pg_catalog."C",
    found text NOT NULL COLLATE pg_catalog."C",
    message bigint
);
ALTER TABLE ONLY spamnb.all_copies ALTER COLUMN model SET (n_distinct=10);
CREATE SEQUENCE spamnb.all_copies_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE spamnb.all_copies_id_seq OWNED BY spamnb.all_copies.id;
CREATE TABLE spamnb.all_digests (
    model integer DEFAULT (current_setting('spamnb.model'::text))::integer NOT NULL,
    identity bytea,
    mark bytea,
    account bigint,
    "time" double precision
);
ALTER TABLE ONLY spamnb.all_digests ALTER COLUMN model SET (n_distinct=10);
CREATE TABLE spamnb.all_folders (
    model integer DEFAULT (current_setting('spamnb.model'::text))::integer NOT NULL,
    id bigint NOT NULL,
    path bytea NOT NULL,
    name bytea DEFAULT '\x'::bytea,
    account bigint,
    role text DEFAULT ''::text COLLATE pg_catalog."C",
    epoch text DEFAULT ''::text COLLATE pg_catalog."C",
    floor bigint DEFAULT 0,
    token text DEFAULT ''::text COLLATE pg_catalog."C",
    listed double precision DEFAULT 0,
    is_forgotten boolean DEFAULT false
);
ALTER TABLE ONLY spamnb.all_folders ALTER COLUMN model SET (n_distinct=10);
CREATE SEQUENCE spamnb.all_folders_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE spamnb.all_folders_id_seq OWNED BY spamnb.all_folders.id;
CREATE TABLE spamnb.all_last_words (
    model integer DEFAULT (current_setting('spamnb.model'::text))::integer NOT NULL,
    identity bytea NOT NULL,
    "time" double precision NOT NULL
);
ALTER TABLE ONLY spamnb.all_last_words ALTER COLUMN model SET (n_distinct=10);
CREATE TABLE spamnb.all_messages (
    model integer DEFAULT (current_setting('spamnb.model'::text))::integer NOT NULL,
    id bigint NOT NULL,
    account bigint,
    key bytea,
    mark bytea,
    identity bytea,
    size bigint DEFAULT 0,
    arrived double precision,
    stamped text COLLATE pg_catalog."C",
    former bytea,
    noticed double precision,
    first_side text COLLATE pg_catalog."C",
    is_old boolean DEFAULT true,
    is_new boolean DEFAULT false,
    verdict text DEFAULT ''::text COLLATE pg_catalog."C",
    judged double precision DEFAULT 0,
    is_placed boolean DEFAULT false,
    label text COLLATE pg_catalog."C",
    basis bigint,
    state text COLLATE pg_catalog."C",
    run bigint,
    recipe text DEFAULT ''::text COLLATE pg_catalog."C",
    is_trashed boolean DEFAULT false,
    has_changed boolean DEFAULT false,
    followed double precision,
    side text COLLATE pg_catalog."C",
    class_name text DEFAULT ''::text COLLATE pg_catalog."C",
    keywords text COLLATE pg_catalog."C",
    since bigint DEFAULT 0,
    copies bigint DEFAULT 0,
    split double precision DEFAULT 0,
    absence text DEFAULT ''::text COLLATE pg_catalog."C",
    sender bigint DEFAULT 0,
    is_deleted boolean DEFAULT false
);
ALTER TABLE ONLY spamnb.all_messages ALTER COLUMN model SET (n_distinct=10);
CREATE SEQUENCE spamnb.all_messages_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE spamnb.all_messages_id_seq OWNED BY spamnb.all_messages.id;
CREATE TABLE spamnb.all_moves (
    model integer DEFAULT (current_setting('spamnb.model'::text))::integer NOT NULL,
    id bigint NOT NULL,
    account bigint NOT NULL,
    message bigint NOT NULL,
    source text COLLATE pg_catalog."C",
    target text COLLATE pg_catalog."C",
    sender text COLLATE pg_catalog."C",
    subject text COLLATE pg_catalog."C",
    probability double precision,
    rule text COLLATE pg_catalog."C",
    is_asked boolean,
    undoes bigint,
    state text COLLATE pg_catalog."C",
    run bigint,
    "time" double precision,
    folder text COLLATE pg_catalog."C",
    handle text COLLATE pg_catalog."C",
    epoch text COLLATE pg_catalog."C",
    since bigint
);
ALTER TABLE ONLY spamnb.all_moves ALTER COLUMN model SET (n_distinct=10);
CREATE SEQUENCE spamnb.all_moves_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE spamnb.all_moves_id_seq OWNED BY spamnb.all_moves.id;
CREATE TABLE spamnb.all_purged (
    model integer DEFAULT (current_setting('spamnb.model'::text))::integer NOT NULL,
    identity bytea NOT NULL
);
ALTER TABLE ONLY spamnb.all_purged ALTER COLUMN model SET (n_distinct=10);
CREATE TABLE spamnb.all_refilings (
    model integer DEFAULT (current_setting('spamnb.model'::text))::integer NOT NULL,
    id bigint NOT NULL,
    account bytea,
    folder bytea,
    target bytea,
    handle text COLLATE pg_catalog."C",
    identity bytea,
    epoch text COLLATE pg_catalog."C",
    floor bigint
);
ALTER TABLE ONLY spamnb.all_refilings ALTER COLUMN model SET (n_distinct=10);
CREATE SEQUENCE spamnb.all_refilings_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE spamnb.all_refilings_id_seq OWNED BY spamnb.all_refilings.id;
CREATE TABLE spamnb.all_runs (
    model integer DEFAULT (current_setting('spamnb.model'::text))::integer NOT NULL,
    id bigint NOT NULL,
    stamp text NOT NULL COLLATE pg_catalog."C",
    "time" double precision NOT NULL,
    command text NOT NULL COLLATE pg_catalog."C",
    summary text NOT NULL COLLATE pg_catalog."C",
    settings text COLLATE pg_catalog."C",
    wants_refit boolean NOT NULL,
    refitted boolean DEFAULT false NOT NULL,
    voids_table boolean NOT NULL,
    state text DEFAULT 'open'::text NOT NULL COLLATE pg_catalog."C",
    format bigint DEFAULT 1 NOT NULL,
    teacher text COLLATE pg_catalog."C",
    messages text COLLATE pg_catalog."C"
);
ALTER TABLE ONLY spamnb.all_runs ALTER COLUMN model SET (n_distinct=10);
CREATE SEQUENCE spamnb.all_runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE spamnb.all_runs_id_seq OWNED BY spamnb.all_runs.id;
CREATE VIEW spamnb.changes AS
 SELECT all_changes.id,
    all_changes.run,
    all_changes.identity,
    all_changes.label,
    all_changes.content,
    all_changes.learned,
    all_changes.source,
    all_changes.weight,
    all_changes.log_odds,
    all_changes.doubted,
    all_changes.vouched,
    all_changes.dated,
    all_changes.wrapper,
    all_changes.class,
    all_changes.class_weight,
    all_changes.deleted
   FROM spamnb.all_changes
  WHERE (all_changes.model = ( SELECT (current_setting('spamnb.model'::text))::integer AS current_setting));
CREATE VIEW spamnb.contents AS
 SELECT all_contents.id,
    all_contents.identity,
    all_contents.recipe,
    all_contents.attributes,
    all_contents.tokens,
    all_contents.origin
   FROM spamnb.all_contents
  WHERE (all_contents.model = ( SELECT (current_setting('spamnb.model'::text))::integer AS current_setting));
CREATE VIEW spamnb.copies AS
 SELECT all_copies.id,
    all_copies.folder,
    all_copies.handle,
    all_copies.role,
    all_copies.is_read,
    all_copies.is_deleted,
    all_copies.keywords,
    all_copies.lingers,
    all_copies.found,
    all_copies.message
   FROM spamnb.all_copies
  WHERE (all_copies.model = ( SELECT (current_setting('spamnb.model'::text))::integer AS current_setting));
CREATE VIEW spamnb.digests AS
 SELECT all_digests.identity,
    all_digests.mark,
    all_digests.account,
    all_digests."time"
   FROM spamnb.all_digests
  WHERE (all_digests.model = ( SELECT (current_setting('spamnb.model'::text))::integer AS current_setting));
CREATE VIEW spamnb.folders AS
 SELECT all_folders.id,
    all_folders.path,
    all_folders.name,
    all_folders.account,
    all_folders.role,
    all_folders.epoch,
    all_folders.floor,
    all_folders.token,
    all_folders.listed,
    all_folders.is_forgotten
   FROM spamnb.all_folders
  WHERE (all_folders.model = ( SELECT (current_setting('spamnb.model'::text))::integer AS current_setting));
CREATE TABLE spamnb.format (
    version integer
);
CREATE VIEW spamnb.last_words AS
 SELECT all_last_words.identity,
    all_last_words."time"
   FROM spamnb.all_last_words
  WHERE (all_last_words.model = ( SELECT (current_setting('spamnb.model'::text))::integer AS current_setting));
CREATE VIEW spamnb.messages AS
 SELECT all_messages.id,
    all_messages.account,
    all_messages.key,
    all_messages.mark,
    all_messages.identity,
    all_messages.size,
    all_messages.arrived,
    all_messages.stamped,
    all_messages.former,
    all_messages.noticed,
    all_messages.first_side,
    all_messages.is_old,
    all_messages.is_new,
    all_messages.verdict,
    all_messages.judged,
    all_messages.is_placed,
    all_messages.label,
    all_messages.basis,
    all_messages.state,
    all_messages.run,
    all_messages.recipe,
    all_messages.is_trashed,
    all_messages.has_changed,
    all_messages.followed,
    all_messages.side,
    all_messages.class_name,
    all_messages.keywords,
    all_messages.since,
    all_messages.copies,
    all_messages.split,
    all_messages.absence,
    all_messages.sender,
    all_messages.is_deleted
   FROM spamnb.all_messages
  WHERE (all_messages.model = ( SELECT (current_setting('spamnb.model'::text))::integer AS current_setting));
CREATE TABLE spamnb.models (
    id integer NOT NULL,
    name text NOT NULL
);
CREATE SEQUENCE spamnb.models_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE spamnb.models_id_seq OWNED BY spamnb.models.id;
CREATE VIEW spamnb.moves AS
 SELECT all_moves.id,
    all_moves.account,
    all_moves.message,
    all_moves.source,
    all_moves.target,
    all_moves.sender,
    all_moves.subject,
    all_moves.probability,
    all_moves.rule,
    all_moves.is_asked,
    all_moves.undoes,
    all_moves.state,
    all_moves.run,
    all_moves."time",
    all_moves.folder,
    all_moves.handle,
    all_moves.epoch,
    all_moves.since
   FROM spamnb.all_moves
  WHERE (all_moves.model = ( SELECT (current_setting('spamnb.model'::text))::integer AS current_setting));
CREATE VIEW spamnb.purged AS
 SELECT all_purged.identity
   FROM spamnb.all_purged
  WHERE (all_purged.model = ( SELECT (current_setting('spamnb.model'::text))::integer AS current_setting));
CREATE VIEW spamnb.refilings AS
 SELECT all_refilings.id,
    all_refilings.account,
    all_refilings.folder,
    all_refilings.target,
    all_refilings.handle,
    all_refilings.identity,
    all_refilings.epoch,
    all_refilings.floor
   FROM spamnb.all_refilings
  WHERE (all_refilings.model = ( SELECT (current_setting('spamnb.model'::text))::integer AS current_setting));
CREATE VIEW spamnb.runs AS
 SELECT all_runs.id,
    all_runs.stamp,
    all_runs."time",
    all_runs.command,
    all_runs.summary,
    all_runs.settings,
    all_runs.wants_refit,
    all_runs.refitted,
    all_runs.voids_table,
    all_runs.state,
    all_runs.format,
    all_runs.teacher,
    all_runs.messages
   FROM spamnb.all_runs
  WHERE (all_runs.model = ( SELECT (current_setting('spamnb.model'::text))::integer AS current_setting));
ALTER TABLE ONLY spamnb.all_accounts ALTER COLUMN id SET DEFAULT nextval('spamnb.all_accounts_id_seq'::regclass);
ALTER TABLE ONLY spamnb.all_changes ALTER COLUMN id SET DEFAULT nextval('spamnb.all_changes_id_seq'::regclass);
ALTER TABLE ONLY spamnb.all_contents ALTER COLUMN id SET DEFAULT nextval('spamnb.all_contents_id_seq'::regclass);
ALTER TABLE ONLY spamnb.all_copies ALTER COLUMN id SET DEFAULT nextval('spamnb.all_copies_id_seq'::regclass);
ALTER TABLE ONLY spamnb.all_folders ALTER COLUMN id SET DEFAULT nextval('spamnb.all_folders_id_seq'::regclass);
ALTER TABLE ONLY spamnb.all_messages ALTER COLUMN id SET DEFAULT nextval('spamnb.all_messages_id_seq'::regclass);
ALTER TABLE ONLY spamnb.all_moves ALTER COLUMN id SET DEFAULT nextval('spamnb.all_moves_id_seq'::regclass);
ALTER TABLE ONLY spamnb.all_refilings ALTER COLUMN id SET DEFAULT nextval('spamnb.all_refilings_id_seq'::regclass);
ALTER TABLE ONLY spamnb.all_runs ALTER COLUMN id SET DEFAULT nextval('spamnb.all_runs_id_seq'::regclass);
ALTER TABLE ONLY spamnb.models ALTER COLUMN id SET DEFAULT nextval('spamnb.models_id_seq'::regclass);
COPY spamnb.all_accounts (model, id, name, started, newest, calm_since, is_introduced, passed, needed_from, rules_path, rules, failure, troubles) FROM stdin;
\.
COPY spamnb.all_changes (model, id, run, identity, label, content, learned, source, weight, log_odds, doubted, vouched, dated, wrapper, class, class_weight, deleted) FROM stdin;
1	5	1	\\x67ebc72ddb0eb1e808a7ca5fd8afef36	ham	5	1798788334.3514998	/tmp/ann/inbox/cur/00000.inbox:2,S	40	-1.113271398057816	f	f	1736071488.0000002	\N	\N	0	f
1	1	1	\\x10d7779a0c08f6f5773cf61e2007ce48	ham	1	1798788334.3514998	/tmp/ann/inbox/cur/00001.inbox:2,S	77	2.2485074739223574	f	f	1736071488.0000002	\N	\N	0	f
1	2	1	\\x2b73334746bfa16f22cedc82c27a6ce4	spam	2	1798788334.3514998	/tmp/ann/junk/cur/00001.junk:2,S	58	-0.4057542945885317	f	f	1736589888.0000002	\N	\N	0	f
1	3	1	\\x58b86f684b881398e8a8396bae5308b3	ham	3	1798788334.3514998	/tmp/ann/inbox/cur/00002.inbox:2,S	48	-0.4085997622895761	f	f	1736071488.0000002	\N	\N	0	f
1	4	1	\\x66130246d933f94072b38206141bce66	spam	4	1798788334.3514998	/tmp/ann/junk/cur/00000.junk:2,S	56	-0.028180471254308424	f	f	1736157888.0000002	\N	\N	0	f
1	6	1	\\xe26ba15c14c2323a3b0f0f979af24db0	ham	6	1798788334.3514998	/tmp/ann/inbox/cur/00003.inbox:2,S	58	-0.03497953708047863	f	f	1736157888.0000002	\N	\N	0	f
1	7	2	\\x67ebc72ddb0eb1e808a7ca5fd8afef36	spam	5	1798788334.4992807	/tmp/ann/inbox/cur/00000.inbox:2,S	68	-1.0631418904135994	f	t	1736071488.0000002	\N	\N	0	f
\.
COPY spamnb.all_contents (model, id, identity, recipe, attributes, tokens, origin) FROM stdin;
1	1	\\x10d7779a0c08f6f5773cf61e2007ce48	mail 3	\N	\\x28b52ffd64c404451800d4246e696768746c790a6e696768746c79206261636b75700a2066696e69736865640a20776974680a207761726e696e67730a20636f706965640a20310a310a31203230340a2066696c65730a20696e0a696e0a696e20360a360a36206d696e757465730a2074687265650a206368616e6765640a207768696c650a20746865790a20776572650a206265696e670a20726561640a207468650a20766f6c756d650a2069730a69730a69732038310a38310a383120250a250a252066756c6c0a66756c6c0a0a7375626a6563743a20776974680a6c656e6774683a39310a73686170653a4161392c39612e39250a0a6865616465723a66726f6d746f646174656d6573736167652d6964696d652d76657273696f6e636f6e74656e742d7479706572616e736665722d656e636f64696e670a6f7220746f746f206f72206461746564617465206f7220206f7266726f6d2d2061203c6140612e613e0a66726f6d2d6e616d65206a6f623a726f6f74206e61730a66726f6d3a206578616d706c650a66726f6d3a746f6140612e610a746f3a6d650a746f3a6d65746f20636f6d0a746f3a636f6d0a6461746541612c2039204161203920393a393a39202b390a7a6f6e653a2b303930300a6139613961393a636f6d2e6d61696c2e3a31300a7970612f613b20613d612d390a747970653a746578742f706c61696e0a0a70617274706172743a7574662d380a706172743a386269740a0a0a0a6469676974733a34350a6361706974616c733a33320a6d61726b733a33320a776f72642d340a6c6f6e676573742d6e756d6265723a330a54a8210d34862934422381c84c927420026221ad1e11cc02a192c8666b9a03ec36a840e05be63b5221239d4b7b8bd2ab720724fa559abcebb00595a876178be89cc5a00ea820d23642bd0931512c1ff2f40db4fd1fb3ef01a7aa6c64610d3c882ef5a074762a5c8c4c880f933a3ea0dcdcdcb5efbd9ccacd1a79603e0fd06b0cd9213dc30a7b06e41f2d99b26a3aaea012530d55f82434629a1277be004a24b499f138f0b8ee381e63c359a570db3794e19cc225e89f2abb1f5a308b55	{"address":"eebjfjjajlcibkcj","site":"nas.example"}
1	2	\\x2b73334746bfa16f22cedc82c27a6ce4	mail 3	\N	\\x28b52ffd64de04ad1800342566696e616c0a66696e616c206e6f746963650a2061626f75740a20796f75720a2076656869636c650a2077650a77650a776520686176650a206265656e0a20747279696e670a20746f0a746f0a746f2072656163680a20796f750a2077617272616e74790a2069730a69730a697320746f0a746f206578706972650a20210a210a21206163740a206e6f770a6c6f636b0a20696e0a696e0a696e207468650a206c6f776573740a20726174650a20616e640a20736176650a2074686f7573616e64730a0a7375626a6563743a66696e616c20796f75720a0a6c656e6774683a39310a73686170653a416141612e210a0a6865616465723a66726f6d746f646174656d6573736167652d6964696d652d76657273696f6e636f6e74656e742d7479706572616e736665722d656e636f64696e670a6f7220746f746f206f72206461746564617465206f7220206f7266726f6d2d2061203c6140612e613e0a66726f6d2d6e616d653a2064657074206175746f636f7665720a66726f6d3a206578616d706c650a66726f6d3a746f6140612e610a746f3a6d650a746f3a6d65746f20636f6d0a746f3a636f6d0a6461746541612c2039204161203920393a393a39202d390a7a6f6e653a2d303530300a396139613961393a636f6d2e6d61696c2e3a31300a7970612f613b20613d612d390a747970653a746578742f706c61696e0a0a70617274706172743a7574662d380a706172743a386269740a0a0a0a6469676974733a300a6361706974616c733a39310a6d61726b733a32330a776f72642d340a6c6f6e676573742d6e756d6265723a300a58a8f114340622333323418953690c3002e3a01af311ccd3a872c666a20c6beb375081b05cada46e5974e3da7df6aab4f930c4271e4db6f5defa25e2961f393e699b9801469054ad4a4c5470b9f2ad933831726c8c2dcee8fd5e51540406101af1d4b4043e05eed0bf003d013e80efe84df13e51eaf40145c639eade59f9cc5849df17b25cc70b86dc3b290e9d733c905022511aec96c8c52a007a3b055f4899fb31cb0bdc6b05a231cde8cc460d2bcb2b2c926e40060339964062815bed2a0dc4de403e	{"address":"dcjdmmjndlbbpial","site":"autocover.example"}
1	3	\\x58b86f684b881398e8a8396bae5308b3	mail 3	\N	\\x28b52ffd64ef04c51c00e42decb0a8eb9f890aeb9f89eca0900aeca090eab2800aeab280eba7880aeba788ecb3a40aecb3a4ec8ab50aec8ab5eb8b880aeb8b88eb8ba4ec8ab58ba4ec97940aec9794eca7840aeca784ec98a40aec98a4ec9dbc0aec9dbceab3bceab3bc0aeab3bcec959e0aec959eebb88c0aebb88ceba0880aeba088ec9db40aec9db4ed81aced81aced8ca80aed8ca8eb939c0aeb939ceba5bceba5bc0aeba5bceab0880aeab088ec95980aec9598ec8ab5ed83800aed8380ec96b40aec96b4eb8a94eb8a94eab2a80aeab2a8ec9ab80aec9ab8eab98c0aeab98ceca7800aeca780eb8a94eab98ceb8a9485940aec8594eb8f840aed8380eb8f84eb90980aeb9098eab2a00aeab2a0ec8ab5ec97ac0aec97acec84af0aec84afec8b9c0aec8b9ceca0840aeca084ec97900aec9790ecb0be0aecb0beec9cbc0aec9cbceb9faceb9fac0aeb9fac84b80aec84b8ec9a9484b8ec9a940a0a7375626a6563743aecb0a8eb9f898ab5eb8b880a6c656e6774683a34350a73686170653a612e0a0a6865616465723a66726f6d746f646174656d6573736167652d6964696d652d76657273696f6e636f6e74656e742d7479706572616e736665722d656e636f64696e670a6f7220746f746f206f72206461746564617465206f7220206f7266726f6d2d203c6140612e613e0a66726f6d2d6e616d653aeca095ebb984ebb984ec868ceca0953a73686f70206a656f6e6762690a66726f6d3a206578616d706c650a66726f6d3a746f40612e610a746f3a696e626f78746f206f72670a746f3a6f72670a6461746541612c2039204161203920393a393a39202b390a7a6f6e653a2b303030300a39613a6e65742e736d74702e3a31300a7970612f613b20613d612d390a747970653a746578742f706c61696e0a0a70617274706172743a7574662d380a706172743a386269740a0a0a0a6469676974733a300a6361706974616c733a300a6d61726b733a34350a776f72642d330a6c6f6e676573742d6e756d6265723a300a55a8310d64869109644466029985a9316002216bc63611240454ef0c4e6d5a0dcab550207b98f9a263c88358dbaf5b05abdd5ace6e4283590d586ef73d5a0ee932914940884bd61f06ba6e5b8e546a8bfa442d628b7f746caf34553c130d54e2c171090005bf43e98248021f9a3a6ccfd72fbc02c90fa156da1aa36b63a8b0a12411e80aee21015bc8811ca4810c24607f9f4b19c971780e8abaa3c0e2cbeaf09dc9aa7f80813e496590f222242a60668c12fe43ff3e3b5582b22b7e	{"address":"pnilldcnieagjgnk","site":"jeongbi.example"}
1	4	\\x66130246d933f94072b38206141bce66	mail 3	\N	\\x28b52ffd649e040d1c00e42deba8b9ed8a800aed8a80ec97860aec9786eb8a940aeb8a94ec95880aec9588eca0840aeca084eb86800aeb8680ec9db40aec9db4ed84b0ed84b00aed84b0ec97850aec9785eab3840aeab384ecb59c0aecb59ceab3a00aeab3a0ebb0b00aebb0b0eb8bb90aeb8bb9eba7a40aeba7a4ecb6a90aecb6a9eca0840a31300a313020250a250aebb3b4eb84880aeb8488ec8aa4ec8aa40a210aec8aa4eca0810aeca081eca4910aeca491eba5a0eba5a00a39380a393820250aed94bd0aed94bdebacb40aebacb4eba38c0aeba38ceca09c0aeca09ceab3b50aeab3b5eab0800aeab080ec9e850aec9e85ecbd940aecbd94eb939c0aeb939ceba0a50aeba0a5ed95980aed9598eab3a0eab3a0eabd810aeabd81eba8b80aeba8b8eb8b88eb8b880aeb8b88ebb09b0aebb09bec9cbc0aec9cbcec84b80aec84b8ec9a940a7375626a6563743aeba8b9ed8a80ec9588eca084a084eb86800a6c656e6774683a34350a73686170653a612c392561212e0a0a6865616465723a66726f6d746f646174656d6573736167652d6964696d652d76657273696f6e636f6e74656e742d7479706572616e736665722d656e636f64696e670a6f7220746f746f206f72206461746564617465206f7220206f7266726f6d2d2061203c6140612e613e0a66726f6d2d6e616d653aec8aa4ed8faced8facecb8a0ec8aa4b8a0ed94bd0a66726f6d3a7069636b2062657474696e670a66726f6d3a206578616d706c650a66726f6d3a746f40612e610a746f3a6465736b746f206e65740a746f3a6e65740a6461746541612c2039204161203920393a393a39202d390a7a6f6e653a2d303530300a392e393a6f72672e6f75742e3a31300a7970612f613b20613d612d390a747970653a746578742f706c61696e0a0a70617274706172743a7574662d380a706172743a386269740a0a0a0a6469676974733a36340a6361706974616c733a300a6d61726b733a39310a776f72642d320a6c6f6e676573742d6e756d6265723a320a4ba841114508995064029a19854de17022a248e601114c154be1d0a419032b38f0838ca96f586710ccaee5f912ab91b7262901a993051f6cbc6661cdaabf4be02055ae251ab2608fe6a2d58e49111b31dbbfc17c3d2457a1cc115ae3c96129504a2c0ed30bc4048090d57124e3399c57e76f9257672bfd58adf999a2e92e4e64efbeaae5d8bae1b6b3a3576e8546e60a42989153f1e0f7c505bf7a53537561e53ff1891bac	{"address":"blkdfmeeionbdjko","site":"betting.example"}
1	5	\\x67ebc72ddb0eb1e808a7ca5fd8afef36	mail 3	\N	\\x28b52ffd643a046d1a00442aeab7a40aeab7a4ed959c0aed959cec83810aec8381ec9e900aec9e90ebb3b40aebb3b4eb82b80aeb82b8eb8ba4eb8ba40aeb8ba4ec98ac0aec98aced95b40aed95b4eb8a94eb8a940aeb8a94ec958c0aec958cec9db40aec9db4ec9e910aec9e91ec95840aec9584eb8f84eb8f840aeb8f84eb8bac0aeb8bac83810aec8381eab2830aeab283ebb6800aebb680ed84b0ed84b00aed84b0eab3a80aeab3a8eb9dbc0aeb9dbceb82b40aeb82b4eab3a0a0ebb2a00aebb2a0eb9e800aeb9e809790eb8ba4ec97900aec9790eb91ac0aeb91ac82ac0aec82aced959c0aec9db4ed959ceca7910aeca791eca3bc0aeca3bcec868c0aec868ceab7b80aeab7b8eb8c800aeb8c80eba19ceba19ceba79e0aeba79eeca7800a0a7375626a6563743aeab7a4ed959c9e90ebb3b482b8eb8ba40a6c656e6774683a34350a73686170653a612e3f0a0a6865616465723a66726f6d746f646174656d6573736167652d6964696d652d76657273696f6e636f6e74656e742d7479706572616e736665722d656e636f64696e670a6f7220746f746f206f72206461746564617465206f7220206f7266726f6d2d203c6140612e613e0a66726f6d2d6e616d653aec9db4ebaaa80a66726f6d3a696d6f206578616d706c650a66726f6d3a20636f6d0a66726f6d3a636f6d0a746f40612e610a746f3a696e626f78746f206f72670a746f3a6f72670a6461746541612c2039204161203920393a393a39202b390a7a6f6e653a2b303930300a392e393a636f6d2e6d61696c2e3a31300a7970612f613b20613d612d390a747970653a746578742f706c61696e0a0a70617274706172743a7574662d380a706172743a386269740a0a0a0a6469676974733a300a6361706974616c733a300a6d61726b733a36340a776f72642d320a6c6f6e676573742d6e756d6265723a300a472050a292a6cc030ab30c82c69f0a04b75560b944bee2f01faaefac935999137c33f3193cc4ed3ccbeb6c10ade0b41230e5432716105562f48b2253dbcf1880412f08aa3a6c642c200b4f8e5b8ac49488fac0e94b224ef446d08d8ebcc149ef37ebba5f4232021833a8087611a5c83591e86db1dd8a12adcc004551a2931940a0920cc4c5f0e1c1da8472d9f2df932c4cc65c4941658de53c9a01c619ee4a949d1fe5d1c88c1ed9188dad	{"address":"aaphibfiaoablkdn","site":"example.com"}
1	6	\\xe26ba15c14c2323a3b0f0f979af24db0	mail 3	\N	\\x28b52ffd648104451c00f42debb3b4ec9dbc0aec9dbceb9fac0aebb3b49facec88980aec8898eba6ac0aeba6aceab1b40aeab1b4eab8b00aeab8b0ec82ac0aec82aceb8b980aeb8b98ec9db4ec9db4eb82b40aeb82ec98a40aec98a4ed9b840aed9b84ec9790ec97900aec9790eb93a40aeb93a4eba5b40aeba5b4ec8ba00aec8ba0eb8bb50aeb8bb5eb8b880aeb8b88eb8bec8ba0eb8bb58ba4ec88980aeba6acebb9840aebb984eb8a94eb8a94eca09c0aeca09ceab0800aeab080eb82bc0aeb82bced858c0aed858cec98810aec9881ec88980aec8898eca69d0aeca69deba78ceba78cebb09b0aebb09bec95840aec9584eb91900aeb9190ec84b80aec84b8ec9a94ec9a940aec9a94ecb6940aecb694ec9ab40aec9ab4eb8db0eb8db00aeb8db0eab3a00aeab3a0ec839d0aec839dec9db4ec9db40aec9db4eba78e0aeba78eeb84a40aeb84a4ec9a94ec9a940a0a7375626a6563743aebb3b4ec9dbcec9dbceb9faceb9facec8898a6aceab1b40a0a6c656e6774683a34350a73686170653a612e0a0a6865616465723a66726f6d746f646174656d6573736167652d6964696d652d76657273696f6e636f6e74656e742d7479706572616e736665722d656e636f64696e670a6f7220746f746f206f72206461746564617465206f7220206f7266726f6d2d203c6140612e613e0a66726f6d2d6e616d653aeca791eca3bca3bcec9db8a7913a6a69706a75696e206578616d706c650a66726f6d3a206e65740a66726f6d3a6e65740a746f40612e610a746f3a696e626f78746f206f72670a746f3a6f72670a6461746541612c2039204161203920393a393a39202b390a7a6f6e653a2b303030300a392e393a6f72672e6f75742e3a31300a7970612f613b20613d612d390a747970653a746578742f706c61696e0a0a70617274706172743a7574662d380a706172743a386269740a0a0a0a6469676974733a300a6361706974616c733a300a6d61726b733a34350a776f72642d330a6c6f6e676573742d6e756d6265723a300a47205022b288cc033ab50c82e22f6504672ab0a4445471f00ed2f7d3cd82cc09caccac0c86e3761ee6356f10ade0c41290e5ab8458a41538fc60e0391d8d8fa8656f8b696338f48ea0aac36663a159787adc1224a620ea63a72f8938d11ba11b1d7e83939e370b75bf84240418665026d845146332e1c5c895834b112740cd0d94525802ce98668c8c156482b30593c72239c1bce6ccd646208d440fc8004c04c8ebf8ac97e060a1066ace	{"address":"iedpdcbaojdphahc","site":"example.net"}
\.
COPY spamnb.all_copies (model, id, folder, handle, role, is_read, is_deleted, keywords, lingers, found, message) FROM stdin;
1	5	2	'00000.junk'	junk	t	f			bulk	1
1	6	2	'00001.junk'	junk	t	f			bulk	2
1	1	1	'00000.inbox'	archive	t	f			bulk	3
1	2	1	'00001.inbox'	archive	t	f			bulk	4
1	3	1	'00002.inbox'	archive	t	f			bulk	5
1	4	1	'00003.inbox'	archive	t	f			bulk	6
\.
COPY spamnb.all_digests (model, identity, mark, account, "time") FROM stdin;
\.
COPY spamnb.all_folders (model, id, path, name, account, role, epoch, floor, token, listed, is_forgotten) FROM stdin;
1	1	\\x2f746d702f616e6e2f696e626f78	\\x	\N			0		1798788334.3514998	f
1	2	\\x2f746d702f616e6e2f6a756e6b	\\x	\N			0		1798788334.3514998	f
\.
COPY spamnb.all_last_words (model, identity, "time") FROM stdin;
\.
COPY spamnb.all_messages (model, id, account, key, mark, identity, size, arrived, stamped, former, noticed, first_side, is_old, is_new, verdict, judged, is_placed, label, basis, state, run, recipe, is_trashed, has_changed, followed, side, class_name, keywords, since, copies, split, absence, sender, is_deleted) FROM stdin;
1	1	\N	\\x66130246d933f94072b38206141bce66	\\xd99e0f355ac7e93786d08d0052ef7d7d	\\x66130246d933f94072b38206141bce66	416	1798788334.1088567		\N	1798788334.3514998	\N	t	f		0	f	spam	1	taught	1	mail 3	f	f	1798788334.3514998	spam			5	1	0		2951347110	f
1	2	\N	\\x2b73334746bfa16f22cedc82c27a6ce4	\\xcf6efea702ec7d814cdfefd1068d97f5	\\x2b73334746bfa16f22cedc82c27a6ce4	406	1798788334.1088858		\N	1798788334.3514998	\N	t	f		0	f	spam	1	taught	1	mail 3	f	f	1798788334.3514998	spam			6	1	0		2332097220	f
1	4	\N	\\x10d7779a0c08f6f5773cf61e2007ce48	\\xab58d20a561e2b62af84ba862a0982ad	\\x10d7779a0c08f6f5773cf61e2007ce48	384	1798788334.1086361		\N	1798788334.3514998	\N	t	f		0	f	ham	1	taught	1	mail 3	f	f	1798788334.3514998	ham			2	1	0		2279583866	f
1	5	\N	\\x58b86f684b881398e8a8396bae5308b3	\\xb9fdd79da1d2e6c93016b54e8c8c72aa	\\x58b86f684b881398e8a8396bae5308b3	433	1798788334.1086571		\N	1798788334.3514998	\N	t	f		0	f	ham	1	taught	1	mail 3	f	f	1798788334.3514998	ham			3	1	0		2869843018	f
1	6	\N	\\xe26ba15c14c2323a3b0f0f979af24db0	\\x2b4b4d353b1a2d42feda8ca6572db3d5	\\xe26ba15c14c2323a3b0f0f979af24db0	413	1798788334.1086798		\N	1798788334.3514998	\N	t	f		0	f	ham	1	taught	1	mail 3	f	f	1798788334.3514998	ham			4	1	0		2672989933	f
1	3	\N	\\x67ebc72ddb0eb1e808a7ca5fd8afef36	\\x966d5f9c0084162c805e52c0c0ebdaf9	\\x67ebc72ddb0eb1e808a7ca5fd8afef36	390	1798788334.108587		\N	1798788334.3514998	\N	t	f		0	f	ham	1	taught	1	mail 3	f	f	1798788334.3514998	ham			1	1	0		197693624	f
\.
COPY spamnb.all_moves (model, id, account, message, source, target, sender, subject, probability, rule, is_asked, undoes, state, run, "time", folder, handle, epoch, since) FROM stdin;
\.
COPY spamnb.all_purged (model, identity) FROM stdin;
\.
COPY spamnb.all_refilings (model, id, account, folder, target, handle, identity, epoch, floor) FROM stdin;
\.
COPY spamnb.all_runs (model, id, stamp, "time", command, summary, settings, wants_refit, refitted, voids_table, state, format, teacher, messages) FROM stdin;
1	1	56455f7bff074da6	1798788334.3693647	train	learned 4 ham and 2 spam	{"kind": "multinomial", "classic": false, "alpha": null, "tokens": "mail", "columns": [], "category_columns": [], "min_messages": 1, "top_tokens": null, "min_support": null, "min_confidence": null, "ham_loss": 0.001, "keep_days": 730, "keep_at_least": 2000}	t	t	f	open	3	ann	{"ham": 4, "spam": 2}
1	2	cec0b08e4286c7d9	1798788334.5102668	update	moved 1 to spam	\N	f	t	f	open	3	ann	{"ham": 3, "spam": 3}
\.
COPY spamnb.format (version) FROM stdin;
3
\.
COPY spamnb.models (id, name) FROM stdin;
1	ann
\.
SELECT pg_catalog.setval('spamnb.all_accounts_id_seq', 1, false);
SELECT pg_catalog.setval('spamnb.all_changes_id_seq', 7, true);
SELECT pg_catalog.setval('spamnb.all_contents_id_seq', 7, true);
SELECT pg_catalog.setval('spamnb.all_copies_id_seq', 6, true);
SELECT pg_catalog.setval('spamnb.all_folders_id_seq', 2, true);
SELECT pg_catalog.setval('spamnb.all_messages_id_seq', 1, false);
SELECT pg_catalog.setval('spamnb.all_moves_id_seq', 1, false);
SELECT pg_catalog.setval('spamnb.all_refilings_id_seq', 1, false);
SELECT pg_catalog.setval('spamnb.all_runs_id_seq', 1, false);
SELECT pg_catalog.setval('spamnb.models_id_seq', 1, true);
ALTER TABLE ONLY spamnb.all_accounts
    ADD CONSTRAINT all_accounts_model_name_key UNIQUE (model, name);
ALTER TABLE ONLY spamnb.all_accounts
    ADD CONSTRAINT all_accounts_pkey PRIMARY KEY (model, id);
ALTER TABLE ONLY spamnb.all_changes
    ADD CONSTRAINT all_changes_pkey PRIMARY KEY (model, id);
ALTER TABLE ONLY spamnb.all_contents
    ADD CONSTRAINT all_contents_model_identity_recipe_key UNIQUE (model, identity, recipe);
ALTER TABLE ONLY spamnb.all_contents
    ADD CONSTRAINT all_contents_pkey PRIMARY KEY (model, id);
ALTER TABLE ONLY spamnb.all_copies
    ADD CONSTRAINT all_copies_model_folder_handle_key UNIQUE (model, folder, handle);
ALTER TABLE ONLY spamnb.all_copies
    ADD CONSTRAINT all_copies_pkey PRIMARY KEY (model, id);
ALTER TABLE ONLY spamnb.all_folders
    ADD CONSTRAINT all_folders_model_path_key UNIQUE (model, path);
ALTER TABLE ONLY spamnb.all_folders
    ADD CONSTRAINT all_folders_pkey PRIMARY KEY (model, id);
ALTER TABLE ONLY spamnb.all_messages
    ADD CONSTRAINT all_messages_pkey PRIMARY KEY (model, id);
ALTER TABLE ONLY spamnb.all_moves
    ADD CONSTRAINT all_moves_pkey PRIMARY KEY (model, id);
ALTER TABLE ONLY spamnb.all_purged
    ADD CONSTRAINT all_purged_pkey PRIMARY KEY (model, identity);
ALTER TABLE ONLY spamnb.all_refilings
    ADD CONSTRAINT all_refilings_pkey PRIMARY KEY (model, id);
ALTER TABLE ONLY spamnb.all_runs
    ADD CONSTRAINT all_runs_pkey PRIMARY KEY (model, id);
ALTER TABLE ONLY spamnb.models
    ADD CONSTRAINT models_name_key UNIQUE (name);
ALTER TABLE ONLY spamnb.models
    ADD CONSTRAINT models_pkey PRIMARY KEY (id);
CREATE INDEX changes_by_age ON spamnb.all_changes USING btree (model, label, vouched, COALESCE(dated, learned), learned);
CREATE INDEX changes_by_identity ON spamnb.all_changes USING btree (model, identity);
CREATE INDEX changes_by_run ON spamnb.all_changes USING btree (model, run);
CREATE INDEX changes_by_time ON spamnb.all_changes USING btree (model, learned);
CREATE INDEX changes_by_wrapper ON spamnb.all_changes USING btree (model, wrapper) WHERE (wrapper IS NOT NULL);
CREATE INDEX changes_doubted ON spamnb.all_changes USING btree (model, run) WHERE doubted;
CREATE INDEX changes_with_class ON spamnb.all_changes USING btree (model, class) WHERE (class IS NOT NULL);
CREATE INDEX copies_by_message ON spamnb.all_copies USING btree (model, message);
CREATE INDEX digests_by_account ON spamnb.all_digests USING btree (model, account);
CREATE INDEX last_words_by_identity ON spamnb.all_last_words USING btree (model, identity);
CREATE INDEX messages_by_identity ON spamnb.all_messages USING btree (model, identity);
CREATE INDEX messages_by_key ON spamnb.all_messages USING btree (model, key) WHERE (key IS NOT NULL);
CREATE INDEX messages_by_mark ON spamnb.all_messages USING btree (model, mark) WHERE (mark IS NOT NULL);
CREATE INDEX messages_changed ON spamnb.all_messages USING btree (model, id) WHERE has_changed;
CREATE INDEX messages_judged ON spamnb.all_messages USING btree (model, judged) WHERE (judged > (0)::double precision);
CREATE INDEX messages_new ON spamnb.all_messages USING btree (model, id) WHERE is_new;
CREATE INDEX messages_trashed ON spamnb.all_messages USING btree (model, id) WHERE is_trashed;
CREATE INDEX moves_by_message ON spamnb.all_moves USING btree (model, message);
CREATE INDEX moves_by_state ON spamnb.all_moves USING btree (model, state);
CREATE TRIGGER announce AFTER INSERT OR UPDATE OF stamp, state, refitted ON spamnb.all_runs FOR EACH ROW EXECUTE FUNCTION spamnb.announce();
ALTER TABLE ONLY spamnb.all_accounts
    ADD CONSTRAINT all_accounts_model_fkey FOREIGN KEY (model) REFERENCES spamnb.models(id) ON DELETE CASCADE;
ALTER TABLE ONLY spamnb.all_changes
    ADD CONSTRAINT all_changes_model_fkey FOREIGN KEY (model) REFERENCES spamnb.models(id) ON DELETE CASCADE;
ALTER TABLE ONLY spamnb.all_contents
    ADD CONSTRAINT all_contents_model_fkey FOREIGN KEY (model) REFERENCES spamnb.models(id) ON DELETE CASCADE;
ALTER TABLE ONLY spamnb.all_copies
    ADD CONSTRAINT all_copies_model_fkey FOREIGN KEY (model) REFERENCES spamnb.models(id) ON DELETE CASCADE;
ALTER TABLE ONLY spamnb.all_digests
    ADD CONSTRAINT all_digests_model_fkey FOREIGN KEY (model) REFERENCES spamnb.models(id) ON DELETE CASCADE;
ALTER TABLE ONLY spamnb.all_folders
    ADD CONSTRAINT all_folders_model_fkey FOREIGN KEY (model) REFERENCES spamnb.models(id) ON DELETE CASCADE;
ALTER TABLE ONLY spamnb.all_last_words
    ADD CONSTRAINT all_last_words_model_fkey FOREIGN KEY (model) REFERENCES spamnb.models(id) ON DELETE CASCADE;
ALTER TABLE ONLY spamnb.all_messages
    ADD CONSTRAINT all_messages_model_fkey FOREIGN KEY (model) REFERENCES spamnb.models(id) ON DELETE CASCADE;
ALTER TABLE ONLY spamnb.all_moves
    ADD CONSTRAINT all_moves_model_fkey FOREIGN KEY (model) REFERENCES spamnb.models(id) ON DELETE CASCADE;
ALTER TABLE ONLY spamnb.all_purged
    ADD CONSTRAINT all_purged_model_fkey FOREIGN KEY (model) REFERENCES spamnb.models(id) ON DELETE CASCADE;
ALTER TABLE ONLY spamnb.all_refilings
    ADD CONSTRAINT all_refilings_model_fkey FOREIGN KEY (model) REFERENCES spamnb.models(id) ON DELETE CASCADE;
ALTER TABLE ONLY spamnb.all_runs
    ADD CONSTRAINT all_runs_model_fkey FOREIGN KEY (model) REFERENCES spamnb.models(id) ON DELETE CASCADE;
