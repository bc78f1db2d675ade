BEGIN TRANSACTION;
CREATE TABLE skillpick_changes (
	id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	author TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	summary TEXT NOT NULL, 
	revision TEXT NOT NULL, 
	CONSTRAINT skillpick_changes_pk PRIMARY KEY (id)
);
INSERT INTO "skillpick_changes" VALUES(1,'2027-01-02 11:14:33.212208','local','a test','changed skills/book_room','5f78e91360b6b2c3');
INSERT INTO "skillpick_changes" VALUES(2,'2027-01-02 11:14:33.260727','local','a test','changed skills/send_email','553b45fd9f56d654');
INSERT INTO "skillpick_changes" VALUES(3,'2027-01-02 11:14:33.300455','local','','retired skills/get_weather','d23aacc4ec76f5a3');
INSERT INTO "skillpick_changes" VALUES(4,'2027-01-02 11:14:33.336451','local','','retired skills/convert_currency','e0aab903d2d1c710');
INSERT INTO "skillpick_changes" VALUES(5,'2027-01-02 11:14:33.368506','local','a test','added published/order_lunch','c4c738fefa3227de');
INSERT INTO "skillpick_changes" VALUES(6,'2027-01-02 11:14:33.996520','local','Feedback from local','added the example from feedback 1','0baa5e58d95a6759');
INSERT INTO "skillpick_changes" VALUES(7,'2027-01-02 11:14:34.448529','local','a test','changed skills/play_music','c6398a1503156fcd');
INSERT INTO "skillpick_changes" VALUES(8,'2027-01-02 11:14:34.469633','local','Back to change 6','changed skills/play_music','0baa5e58d95a6759');
CREATE TABLE skillpick_evaluations (
	id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	content JSON NOT NULL, 
	CONSTRAINT skillpick_evaluations_pk PRIMARY KEY (id)
);
CREATE TABLE skillpick_feedback (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	at DATETIME NOT NULL, 
	author TEXT NOT NULL, 
	status TEXT NOT NULL, 
	content JSON NOT NULL
);
INSERT INTO "skillpick_feedback" VALUES(1,'2027-01-02 11:14:33.399056','local','accepted','{"request": "some jazz", "expected": ["skills/play_music"]}');
CREATE TABLE skillpick_format (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT skillpick_format_pkc PRIMARY KEY (version_num)
);
INSERT INTO "skillpick_format" VALUES('0001');
CREATE TABLE skillpick_requests (
	id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	content JSON NOT NULL, 
	CONSTRAINT skillpick_requests_pk PRIMARY KEY (id)
);
CREATE TABLE skillpick_versions (
	kind TEXT NOT NULL, 
	name TEXT NOT NULL, 
	change INTEGER NOT NULL, 
	action TEXT NOT NULL, 
	content JSON, 
	replaced JSON, 
	base TEXT, 
	CONSTRAINT skillpick_versions_pk PRIMARY KEY (kind, name, change), 
	CONSTRAINT skillpick_versions_change_fk FOREIGN KEY(change) REFERENCES skillpick_changes (id)
);
INSERT INTO "skillpick_versions" VALUES('skill','skills/book_room',1,'publish','{"source": "skills", "file": "skills/all.json", "definition": {"name": "book_room", "description": "Reserves a desk.", "tags": ["office"]}}','{"source": "skills", "file": "skills/all.json", "definition": {"name": "book_room", "description": "Reserves a meeting room.", "tags": ["office"]}}','0bbff3b924fffbed');
INSERT INTO "skillpick_versions" VALUES('skill','skills/send_email',2,'publish','{"source": "skills", "file": "skills/all.json", "definition": {"name": "send_email", "description": "An edit that lapses.", "tags": ["office"]}}','{"source": "skills", "file": "skills/all.json", "definition": {"name": "send_email", "description": "Sends an email to a colleague.", "tags": ["office"]}}','e293aa91a7a60b06');
INSERT INTO "skillpick_versions" VALUES('skill','skills/get_weather',3,'retire','{"source": "skills", "file": "skills/all.json", "definition": {"name": "get_weather", "description": "Gives the weather forecast for a city.", "tags": ["outdoors"]}}','{"source": "skills", "file": "skills/all.json", "definition": {"name": "get_weather", "description": "Gives the weather forecast for a city.", "tags": ["outdoors"]}}','a5df8b849a032a6f');
INSERT INTO "skillpick_versions" VALUES('skill','skills/convert_currency',4,'retire','{"source": "skills", "file": "skills/all.json", "definition": {"name": "convert_currency", "description": "Converts an amount of money between currencies."}}','{"source": "skills", "file": "skills/all.json", "definition": {"name": "convert_currency", "description": "Converts an amount of money between currencies."}}','16670cd060cb268f');
INSERT INTO "skillpick_versions" VALUES('skill','published/order_lunch',5,'publish','{"source": "published", "file": null, "definition": {"name": "order_lunch", "description": "Orders pizza or sushi for lunch."}}',NULL,NULL);
INSERT INTO "skillpick_versions" VALUES('example','1',6,'publish','{"request": "some jazz", "expected": ["skills/play_music"]}',NULL,NULL);
INSERT INTO "skillpick_versions" VALUES('skill','skills/play_music',7,'publish','{"source": "skills", "file": "skills/all.json", "definition": {"name": "play_music", "description": "A mistake."}}','{"source": "skills", "file": "skills/all.json", "definition": {"name": "play_music", "description": "Plays a song or an album."}}','3a21096021e4c729');
INSERT INTO "skillpick_versions" VALUES('skill','skills/play_music',8,'withdraw','{"source": "skills", "file": "skills/all.json", "definition": {"name": "play_music", "description": "Plays a song or an album."}}','{"source": "skills", "file": "skills/all.json", "definition": {"name": "play_music", "description": "A mistake."}}','3a21096021e4c729');
CREATE INDEX skillpick_versions_change_ix ON skillpick_versions (change);
CREATE INDEX skillpick_feedback_status_ix ON skillpick_feedback (status);
CREATE INDEX skillpick_requests_at_ix ON skillpick_requests (at);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('skillpick_feedback',1);
COMMIT;
