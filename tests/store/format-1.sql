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
INSERT INTO "skillpick_changes" VALUES(1,'2027-01-02 04:24:57.650145','ci','First','added 4 skills; added the examples, traffic','1efd748c47730d54');
INSERT INTO "skillpick_changes" VALUES(2,'2027-01-02 04:24:59.975084','local','Desks too','changed skills/book_room','059172925930969e');
INSERT INTO "skillpick_changes" VALUES(3,'2027-01-02 04:25:00.542098','local','A mistake','changed skills/book_room','d1c33eea2a6b66b1');
INSERT INTO "skillpick_changes" VALUES(4,'2027-01-02 04:25:00.618279','local','Back to change 2','changed skills/book_room','059172925930969e');
INSERT INTO "skillpick_changes" VALUES(5,'2027-01-02 04:25:01.317288','local','New','added published/order_lunch','39b2acf89d4d1323');
INSERT INTO "skillpick_changes" VALUES(6,'2027-01-02 04:25:01.714127','local','','retired skills/convert_currency','44bfa9784347f58f');
INSERT INTO "skillpick_changes" VALUES(7,'2027-01-02 04:25:02.386111','local','Feedback from local','added the example from feedback 1','c73c04f62f1dbe23');
INSERT INTO "skillpick_changes" VALUES(8,'2027-01-02 04:25:02.958127','local','Trial','added published/spare','8d4e9d9568ccf309');
INSERT INTO "skillpick_changes" VALUES(9,'2027-01-02 04:25:03.303983','local','Back to change 7','removed published/spare','c73c04f62f1dbe23');
CREATE TABLE skillpick_evaluations (
	id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	content JSON NOT NULL, 
	CONSTRAINT skillpick_evaluations_pk PRIMARY KEY (id)
);
INSERT INTO "skillpick_evaluations" VALUES(1,'2027-01-02 04:25:03.402329','{"revision": "c73c04f62f1dbe23", "passed": false, "checks": [{"name": "catalogue", "passed": true, "message": "The catalogue is complete."}, {"name": "overlay", "passed": true, "message": "No overlay entry is stale."}, {"name": "expected skills", "passed": true, "message": "Every expected skill exists."}, {"name": "unseen cases", "passed": true, "message": "The router was fitted on 0 of the 1 cases."}, {"name": "accuracy", "passed": false, "message": "accuracy is 100.0% (1 of 1), which meets the floor of 85%, but that is inconclusive: its 95% lower bound is 5.0%. At this rate, 18 more cases are needed."}, {"name": "every skill", "passed": true, "message": "No skill with 10 or more cases gets none right."}], "cases": 1, "labels": {"person": 0, "model": 0, "unstated": 1}, "metrics": {"accuracy": 1.0, "top1": 1.0, "recall_at_k": 1.0, "select_precision": 1.0, "coverage": 1.0, "none_recall": null}, "failures": []}');
CREATE TABLE skillpick_feedback (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	at DATETIME NOT NULL, 
	author TEXT NOT NULL, 
	status TEXT NOT NULL, 
	content JSON NOT NULL
);
INSERT INTO "skillpick_feedback" VALUES(1,'2027-01-02 04:25:01.779099','local','accepted','{"request": "I am hungry", "expected": ["published/order_lunch"]}');
INSERT INTO "skillpick_feedback" VALUES(2,'2027-01-02 04:25:01.800901','local','pending','{"request": "\u660e\u5929\u5929\u6c14\u600e\u4e48\u6837", "expected": ["skills/get_weather"]}');
INSERT INTO "skillpick_feedback" VALUES(3,'2027-01-02 04:25:01.815722','local','dismissed','{"request": "hello", "expected": []}');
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
INSERT INTO "skillpick_requests" VALUES(1,'2027-01-02 04:25:03.437974','{"request": "will it rain"}');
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
INSERT INTO "skillpick_versions" VALUES('skill','skills/get_weather',1,'publish','{"source": "skills", "file": "skills/all.json", "definition": {"name": "get_weather", "description": "Gives the weather forecast for a city.", "tags": ["outdoors"]}}',NULL,'a5df8b849a032a6f');
INSERT INTO "skillpick_versions" VALUES('skill','skills/send_email',1,'publish','{"source": "skills", "file": "skills/all.json", "definition": {"name": "send_email", "description": "Sends an email to a colleague.", "tags": ["office"]}}',NULL,'e293aa91a7a60b06');
INSERT INTO "skillpick_versions" VALUES('skill','skills/book_room',1,'publish','{"source": "skills", "file": "skills/all.json", "definition": {"name": "book_room", "description": "Reserves a meeting room.", "tags": ["office"]}}',NULL,'0bbff3b924fffbed');
INSERT INTO "skillpick_versions" VALUES('skill','skills/convert_currency',1,'publish','{"source": "skills", "file": "skills/all.json", "definition": {"name": "convert_currency", "description": "Converts an amount of money between currencies."}}',NULL,'16670cd060cb268f');
INSERT INTO "skillpick_versions" VALUES('list','order',1,'publish','["skills/get_weather", "skills/send_email", "skills/book_room", "skills/convert_currency"]',NULL,NULL);
INSERT INTO "skillpick_versions" VALUES('list','hidden',1,'publish','["play_music", "skills/play_music"]',NULL,NULL);
INSERT INTO "skillpick_versions" VALUES('list','examples',1,'publish','[{"request": "write to Zo\u00eb", "expected": ["skills/send_email"]}]',NULL,NULL);
INSERT INTO "skillpick_versions" VALUES('list','traffic',1,'publish','["is it cold outside"]',NULL,NULL);
INSERT INTO "skillpick_versions" VALUES('skill','skills/book_room',2,'publish','{"source": "skills", "file": "skills/all.json", "definition": {"name": "book_room", "description": "Reserves a meeting room or a desk."}}','{"source": "skills", "file": "skills/all.json", "definition": {"name": "book_room", "description": "Reserves a meeting room.", "tags": ["office"]}}','0bbff3b924fffbed');
INSERT INTO "skillpick_versions" VALUES('skill','skills/book_room',3,'publish','{"source": "skills", "file": "skills/all.json", "definition": {"name": "book_room", "description": "Oops."}}','{"source": "skills", "file": "skills/all.json", "definition": {"name": "book_room", "description": "Reserves a meeting room or a desk."}}','0bbff3b924fffbed');
INSERT INTO "skillpick_versions" VALUES('skill','skills/book_room',4,'publish','{"source": "skills", "file": "skills/all.json", "definition": {"name": "book_room", "description": "Reserves a meeting room or a desk."}}','{"source": "skills", "file": "skills/all.json", "definition": {"name": "book_room", "description": "Oops."}}','0bbff3b924fffbed');
INSERT INTO "skillpick_versions" VALUES('skill','published/order_lunch',5,'publish','{"source": "published", "file": null, "definition": {"name": "order_lunch", "description": "Orders pizza or sushi for lunch."}}',NULL,NULL);
INSERT INTO "skillpick_versions" VALUES('skill','skills/convert_currency',6,'retire','{"source": "skills", "file": "skills/all.json", "definition": {"name": "convert_currency", "description": "Converts an amount of money between currencies."}}','{"source": "skills", "file": "skills/all.json", "definition": {"name": "convert_currency", "description": "Converts an amount of money between currencies."}}','16670cd060cb268f');
INSERT INTO "skillpick_versions" VALUES('example','1',7,'publish','{"request": "I am hungry", "expected": ["published/order_lunch"]}',NULL,NULL);
INSERT INTO "skillpick_versions" VALUES('skill','published/spare',8,'publish','{"source": "published", "file": null, "definition": {"name": "spare", "description": "Soon gone."}}',NULL,NULL);
INSERT INTO "skillpick_versions" VALUES('skill','published/spare',9,'withdraw',NULL,'{"source": "published", "file": null, "definition": {"name": "spare", "description": "Soon gone."}}',NULL);
CREATE INDEX skillpick_versions_change_ix ON skillpick_versions (change);
CREATE INDEX skillpick_feedback_status_ix ON skillpick_feedback (status);
CREATE INDEX skillpick_requests_at_ix ON skillpick_requests (at);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('skillpick_feedback',3);
COMMIT;
