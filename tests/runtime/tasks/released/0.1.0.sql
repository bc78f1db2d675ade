BEGIN TRANSACTION;
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL);
INSERT INTO "application_versions" VALUES('ff1046d9-b687-47f4-b277-63973bac8095','1',1798870119000,1798870119000,'skillpick');
CREATE TABLE dbos_migrations (version INTEGER NOT NULL PRIMARY KEY);
INSERT INTO "dbos_migrations" VALUES(142);
CREATE TABLE "durable_object_state" (
    "application_name" TEXT NOT NULL,
    "object_name" TEXT NOT NULL,
    "object_id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "serialization" TEXT,
    "updated_at" INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY ("application_name", "object_name", "object_id", "key")
);
CREATE TABLE "external_objects" (
    "object_key" TEXT NOT NULL,
    "store_id" TEXT NOT NULL,
    "workflow_uuid" TEXT NOT NULL,
    "created_at" INTEGER NOT NULL,
    PRIMARY KEY ("store_id", "object_key")
);
CREATE TABLE notifications (
    message_uuid TEXT NOT NULL DEFAULT (hex(randomblob(16))) PRIMARY KEY,
    destination_uuid TEXT NOT NULL,
    topic TEXT,
    message TEXT NOT NULL,
    created_at_epoch_ms INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000), "serialization" TEXT DEFAULT NULL, "consumed" BOOLEAN NOT NULL DEFAULT FALSE, consumed_by_function_id INTEGER,
    FOREIGN KEY (destination_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE "operation_outputs" (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    function_name TEXT NOT NULL DEFAULT '',
    output TEXT,
    error TEXT,
    child_workflow_id TEXT,
    started_at_epoch_ms INTEGER,
    completed_at_epoch_ms INTEGER,
    serialization TEXT,
    application_name TEXT DEFAULT NULL,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY (workflow_uuid, function_id)
);
INSERT INTO "operation_outputs" VALUES('9f4f4153082a6b1b2aa2660e.0',1,'intent','["5ddd3a87f8de4660b281cb524ddd2768",{"step":"a","arguments":{"at":"a"},"skipped":false,"question":null,"failure":null,"data":null}]',NULL,NULL,1798870119778,1798870119779,'portable_json','skillpick',1798870119000);
INSERT INTO "operation_outputs" VALUES('9f4f4153082a6b1b2aa2660e.0',2,'result','{"step":"a","arguments":null,"skipped":false,"question":null,"failure":null,"data":{"at":"a"}}',NULL,NULL,1798870119834,1798870119836,'portable_json','skillpick',1798870119000);
INSERT INTO "operation_outputs" VALUES('9f4f4153082a6b1b2aa2660e.0',3,'result','{"step":"b","arguments":null,"skipped":false,"question":null,"failure":null,"data":{"at":"b"}}',NULL,NULL,1798870119846,1798870119854,'portable_json','skillpick',1798870119000);
INSERT INTO "operation_outputs" VALUES('9f4f4153082a6b1b2aa2660e.0',4,'intent','["5ddd3a87f8de4660b281cb524ddd2768",{"step":"c","arguments":{"at":"c","x":"b"},"skipped":false,"question":null,"failure":null,"data":null}]',NULL,NULL,1798870119862,1798870119862,'portable_json','skillpick',1798870119000);
INSERT INTO "operation_outputs" VALUES('9f4f4153082a6b1b2aa2660e.0',5,'result','{"step":"c","arguments":null,"skipped":false,"question":null,"failure":null,"data":{"at":"c","x":"b"}}',NULL,NULL,1798870119874,1798870119880,'portable_json','skillpick',1798870119000);
INSERT INTO "operation_outputs" VALUES('9f4f4153082a6b1b2aa2660e.0',6,'intent','["5ddd3a87f8de4660b281cb524ddd2768",{"step":"d","arguments":{"at":"d"},"skipped":false,"question":null,"failure":null,"data":null}]',NULL,NULL,1798870119890,1798870119891,'portable_json','skillpick',1798870119000);
INSERT INTO "operation_outputs" VALUES('9f4f4153082a6b1b2aa2660e.0',7,'result','{"step":"d","arguments":null,"skipped":false,"question":null,"failure":null,"data":{"at":"d"}}',NULL,NULL,1798870119906,1798870119909,'portable_json','skillpick',1798870119000);
INSERT INTO "operation_outputs" VALUES('88d59226847e72b2c0b2e670.0',1,'intent','["de0e53471eb5458cbfa6593ecd1728eb",{"step":"a","arguments":{"at":"a"},"skipped":false,"question":null,"failure":null,"data":null}]',NULL,NULL,1798870122569,1798870122571,'portable_json','skillpick',1798870122000);
INSERT INTO "operation_outputs" VALUES('88d59226847e72b2c0b2e670.0',2,'result','{"step":"a","arguments":null,"skipped":false,"question":null,"failure":null,"data":{"at":"a"}}',NULL,NULL,1798870122580,1798870122586,'portable_json','skillpick',1798870122000);
INSERT INTO "operation_outputs" VALUES('88d59226847e72b2c0b2e670.0',3,'result','{"step":"b","arguments":null,"skipped":false,"question":null,"failure":null,"data":{"at":"b"}}',NULL,NULL,1798870122589,1798870122594,'portable_json','skillpick',1798870122000);
INSERT INTO "operation_outputs" VALUES('88d59226847e72b2c0b2e670.0',4,'intent','["de0e53471eb5458cbfa6593ecd1728eb",{"step":"c","arguments":{"at":"c","x":"b"},"skipped":false,"question":null,"failure":null,"data":null}]',NULL,NULL,1798870122597,1798870122598,'portable_json','skillpick',1798870122000);
INSERT INTO "operation_outputs" VALUES('88d59226847e72b2c0b2e670.0',5,'result','{"step":"c","arguments":null,"skipped":false,"question":{"id":"","kind":"input","message":"Which?","step":"c","skill":"python/put","arguments":{"at":"c","x":"b"}},"failure":null,"data":null}',NULL,NULL,1798870122606,1798870122607,'portable_json','skillpick',1798870122000);
INSERT INTO "operation_outputs" VALUES('ce98ed344fb5984e3d491c9f.0',1,'plan','{"id":"ce98ed344fb5984e3d491c9f","turn":0,"fingerprint":"35ac163747af423f963f29cc","owner":"","only":null,"request":"put a","dialogue":[],"steps":[{"id":"a","skill":"python/put","arguments":{"at":"a"},"inputs":{},"when":null,"after":[],"retries":0,"substitute":null,"on_error":"stop","needs":[],"repeatable":false,"guarded":true}],"data":{},"skipped":[],"given":{},"approved":{},"questions":[],"failure":null,"message":"Done."}',NULL,NULL,1798870125454,1798870127844,'portable_json','skillpick',1798870127000);
INSERT INTO "operation_outputs" VALUES('ce98ed344fb5984e3d491c9f.0',2,'intent','["4aae04cc21b747b28e2f85e7242aa7c5",{"step":"a","arguments":null,"skipped":false,"question":{"id":"","kind":"approval","message":"May \"python/put\" run with {\"at\": \"a\"}?","step":"a","skill":"python/put","arguments":{"at":"a"}},"failure":null,"data":null}]',NULL,NULL,1798870127854,1798870127855,'portable_json','skillpick',1798870127000);
INSERT INTO "operation_outputs" VALUES('3d8afcc48b31451ae4f815a7.0',1,'intent','["679692914a5e49108e49597d2df065a8",{"step":"a","arguments":{"at":"a"},"skipped":false,"question":null,"failure":null,"data":null}]',NULL,NULL,1798870133401,1798870133403,'portable_json','skillpick',1798870133000);
INSERT INTO "operation_outputs" VALUES('3d8afcc48b31451ae4f815a7.0',2,'result','{"step":"a","arguments":null,"skipped":false,"question":null,"failure":null,"data":{"at":"a"}}',NULL,NULL,1798870133414,1798870133426,'portable_json','skillpick',1798870133000);
INSERT INTO "operation_outputs" VALUES('d57494933fcdc10e32aba1d1.0',1,'intent','["61bf9d029a7549a3be803aa6e8fc4841",{"step":"a","arguments":{"at":"a"},"skipped":false,"question":null,"failure":null,"data":null}]',NULL,NULL,1798870136177,1798870136179,'portable_json','skillpick',1798870136000);
INSERT INTO "operation_outputs" VALUES('d57494933fcdc10e32aba1d1.0',2,'result','{"step":"a","arguments":null,"skipped":false,"question":null,"failure":null,"data":{"at":"a"}}',NULL,NULL,1798870136190,1798870136195,'portable_json','skillpick',1798870136000);
INSERT INTO "operation_outputs" VALUES('d57494933fcdc10e32aba1d1.0',3,'result','{"step":"b","arguments":null,"skipped":false,"question":null,"failure":null,"data":{"at":"b"}}',NULL,NULL,1798870136212,1798870136217,'portable_json','skillpick',1798870136000);
INSERT INTO "operation_outputs" VALUES('ce753c3a7edd590d9c52ae91.0',1,'intent','["e33e76a9adc545029b309303bdd334be",{"step":"a","arguments":{"at":"a"},"skipped":false,"question":null,"failure":null,"data":null}]',NULL,NULL,1798870138634,1798870138636,'portable_json','skillpick',1798870138000);
INSERT INTO "operation_outputs" VALUES('ce753c3a7edd590d9c52ae91.0',2,'result','{"step":"a","arguments":null,"skipped":false,"question":null,"failure":null,"data":{"at":"a"}}',NULL,NULL,1798870138645,1798870138648,'portable_json','skillpick',1798870138000);
INSERT INTO "operation_outputs" VALUES('ce753c3a7edd590d9c52ae91.0',3,'result','{"step":"b","arguments":null,"skipped":false,"question":null,"failure":null,"data":{"at":"b"}}',NULL,NULL,1798870138651,1798870138653,'portable_json','skillpick',1798870138000);
INSERT INTO "operation_outputs" VALUES('ce753c3a7edd590d9c52ae91.0',4,'intent','["e33e76a9adc545029b309303bdd334be",{"step":"c","arguments":{"at":"c","x":"b"},"skipped":false,"question":null,"failure":null,"data":null}]',NULL,NULL,1798870138660,1798870138661,'portable_json','skillpick',1798870138000);
CREATE TABLE queues (
    queue_id TEXT PRIMARY KEY DEFAULT (hex(randomblob(16))),
    name TEXT NOT NULL UNIQUE,
    concurrency INTEGER,
    worker_concurrency INTEGER,
    rate_limit_max INTEGER,
    rate_limit_period_sec REAL,
    priority_enabled BOOLEAN NOT NULL DEFAULT FALSE,
    partition_queue BOOLEAN NOT NULL DEFAULT FALSE,
    polling_interval_sec REAL NOT NULL DEFAULT 1.0,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL, "partition_concurrency" INTEGER DEFAULT NULL, "partition_worker_concurrency" INTEGER DEFAULT NULL, "partition_rate_limit_max" INTEGER DEFAULT NULL, "partition_rate_limit_period_sec" REAL DEFAULT NULL);
INSERT INTO "queues" VALUES('8EAF1E145E54A57DF6A84709E4DF5B5F','skillpick',NULL,8,NULL,NULL,1,0,0.1,1798870119000,1798870138604,'skillpick',NULL,NULL,NULL,NULL);
CREATE TABLE skillpick_changes (
	id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	author TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	summary TEXT NOT NULL, 
	revision TEXT NOT NULL, 
	CONSTRAINT skillpick_changes_pk PRIMARY KEY (id)
);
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
CREATE TABLE streams (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    "offset" INTEGER NOT NULL, function_id INTEGER NOT NULL DEFAULT 0, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key, "offset"),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events_history (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, function_id, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid)
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_input (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    inputs TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_input" VALUES('9f4f4153082a6b1b2aa2660e.0','{"namedArgs":{},"positionalArgs":[{"id":"9f4f4153082a6b1b2aa2660e","turn":0,"fingerprint":"3295925a409ba2a2d851efad","owner":"","only":null,"request":null,"dialogue":[],"steps":[{"id":"a","skill":"python/put","arguments":{"at":"a"},"inputs":{},"when":null,"after":[],"retries":0,"substitute":null,"on_error":"stop","needs":[],"repeatable":false,"guarded":false},{"id":"b","skill":"python/get","arguments":{"at":"b"},"inputs":{},"when":null,"after":["a"],"retries":0,"substitute":null,"on_error":"stop","needs":["a"],"repeatable":true,"guarded":false},{"id":"c","skill":"python/put","arguments":{"at":"c"},"inputs":{"x":{"path":"b.at","transform":"same"}},"when":null,"after":[],"retries":0,"substitute":null,"on_error":"stop","needs":["b"],"repeatable":false,"guarded":false},{"id":"d","skill":"python/put","arguments":{"at":"d"},"inputs":{},"when":null,"after":["c"],"retries":0,"substitute":null,"on_error":"stop","needs":["c"],"repeatable":false,"guarded":false}],"data":{},"skipped":[],"given":{},"approved":{},"questions":[],"failure":null,"message":"Done."},null]}',1798870119000);
INSERT INTO "workflow_input" VALUES('88d59226847e72b2c0b2e670.0','{"namedArgs":{},"positionalArgs":[{"id":"88d59226847e72b2c0b2e670","turn":0,"fingerprint":"3295925a409ba2a2d851efad","owner":"","only":null,"request":null,"dialogue":[],"steps":[{"id":"a","skill":"python/put","arguments":{"at":"a"},"inputs":{},"when":null,"after":[],"retries":0,"substitute":null,"on_error":"stop","needs":[],"repeatable":false,"guarded":false},{"id":"b","skill":"python/get","arguments":{"at":"b"},"inputs":{},"when":null,"after":["a"],"retries":0,"substitute":null,"on_error":"stop","needs":["a"],"repeatable":true,"guarded":false},{"id":"c","skill":"python/put","arguments":{"at":"c"},"inputs":{"x":{"path":"b.at","transform":"same"}},"when":null,"after":[],"retries":0,"substitute":null,"on_error":"stop","needs":["b"],"repeatable":false,"guarded":false},{"id":"d","skill":"python/put","arguments":{"at":"d"},"inputs":{},"when":null,"after":["c"],"retries":0,"substitute":null,"on_error":"stop","needs":["c"],"repeatable":false,"guarded":false}],"data":{},"skipped":[],"given":{},"approved":{},"questions":[],"failure":null,"message":"Done."},null]}',1798870122000);
INSERT INTO "workflow_input" VALUES('ce98ed344fb5984e3d491c9f.0','{"namedArgs":{},"positionalArgs":[{"id":"ce98ed344fb5984e3d491c9f","turn":0,"fingerprint":"35ac163747af423f963f29cc","owner":"","only":null,"request":"put a","dialogue":[],"steps":[],"data":{},"skipped":[],"given":{},"approved":{},"questions":[],"failure":null,"message":"Done."},null]}',1798870125000);
INSERT INTO "workflow_input" VALUES('c817329b41aba485557d5e6a.0','{"namedArgs":{},"positionalArgs":[{"id":"c817329b41aba485557d5e6a","turn":0,"fingerprint":"3295925a409ba2a2d851efad","owner":"","only":null,"request":null,"dialogue":[],"steps":[{"id":"a","skill":"python/put","arguments":{"at":"a"},"inputs":{},"when":null,"after":[],"retries":0,"substitute":null,"on_error":"stop","needs":[],"repeatable":false,"guarded":false},{"id":"b","skill":"python/get","arguments":{"at":"b"},"inputs":{},"when":null,"after":["a"],"retries":0,"substitute":null,"on_error":"stop","needs":["a"],"repeatable":true,"guarded":false},{"id":"c","skill":"python/put","arguments":{"at":"c"},"inputs":{"x":{"path":"b.at","transform":"same"}},"when":null,"after":[],"retries":0,"substitute":null,"on_error":"stop","needs":["b"],"repeatable":false,"guarded":false},{"id":"d","skill":"python/put","arguments":{"at":"d"},"inputs":{},"when":null,"after":["c"],"retries":0,"substitute":null,"on_error":"stop","needs":["c"],"repeatable":false,"guarded":false}],"data":{},"skipped":[],"given":{},"approved":{},"questions":[],"failure":null,"message":"Done."},null]}',1798870130000);
INSERT INTO "workflow_input" VALUES('3d8afcc48b31451ae4f815a7.0','{"namedArgs":{},"positionalArgs":[{"id":"3d8afcc48b31451ae4f815a7","turn":0,"fingerprint":"3295925a409ba2a2d851efad","owner":"","only":null,"request":null,"dialogue":[],"steps":[{"id":"a","skill":"python/put","arguments":{"at":"a"},"inputs":{},"when":null,"after":[],"retries":0,"substitute":null,"on_error":"stop","needs":[],"repeatable":false,"guarded":false},{"id":"b","skill":"python/get","arguments":{"at":"b"},"inputs":{},"when":null,"after":["a"],"retries":0,"substitute":null,"on_error":"stop","needs":["a"],"repeatable":true,"guarded":false},{"id":"c","skill":"python/put","arguments":{"at":"c"},"inputs":{"x":{"path":"b.at","transform":"same"}},"when":null,"after":[],"retries":0,"substitute":null,"on_error":"stop","needs":["b"],"repeatable":false,"guarded":false},{"id":"d","skill":"python/put","arguments":{"at":"d"},"inputs":{},"when":null,"after":["c"],"retries":0,"substitute":null,"on_error":"stop","needs":["c"],"repeatable":false,"guarded":false}],"data":{},"skipped":[],"given":{},"approved":{},"questions":[],"failure":null,"message":"Done."},null]}',1798870133000);
INSERT INTO "workflow_input" VALUES('d57494933fcdc10e32aba1d1.0','{"namedArgs":{},"positionalArgs":[{"id":"d57494933fcdc10e32aba1d1","turn":0,"fingerprint":"3295925a409ba2a2d851efad","owner":"","only":null,"request":null,"dialogue":[],"steps":[{"id":"a","skill":"python/put","arguments":{"at":"a"},"inputs":{},"when":null,"after":[],"retries":0,"substitute":null,"on_error":"stop","needs":[],"repeatable":false,"guarded":false},{"id":"b","skill":"python/get","arguments":{"at":"b"},"inputs":{},"when":null,"after":["a"],"retries":0,"substitute":null,"on_error":"stop","needs":["a"],"repeatable":true,"guarded":false},{"id":"c","skill":"python/put","arguments":{"at":"c"},"inputs":{"x":{"path":"b.at","transform":"same"}},"when":null,"after":[],"retries":0,"substitute":null,"on_error":"stop","needs":["b"],"repeatable":false,"guarded":false},{"id":"d","skill":"python/put","arguments":{"at":"d"},"inputs":{},"when":null,"after":["c"],"retries":0,"substitute":null,"on_error":"stop","needs":["c"],"repeatable":false,"guarded":false}],"data":{},"skipped":[],"given":{},"approved":{},"questions":[],"failure":null,"message":"Done."},null]}',1798870136000);
INSERT INTO "workflow_input" VALUES('ce753c3a7edd590d9c52ae91.0','{"namedArgs":{},"positionalArgs":[{"id":"ce753c3a7edd590d9c52ae91","turn":0,"fingerprint":"3295925a409ba2a2d851efad","owner":"","only":null,"request":null,"dialogue":[],"steps":[{"id":"a","skill":"python/put","arguments":{"at":"a"},"inputs":{},"when":null,"after":[],"retries":0,"substitute":null,"on_error":"stop","needs":[],"repeatable":false,"guarded":false},{"id":"b","skill":"python/get","arguments":{"at":"b"},"inputs":{},"when":null,"after":["a"],"retries":0,"substitute":null,"on_error":"stop","needs":["a"],"repeatable":true,"guarded":false},{"id":"c","skill":"python/put","arguments":{"at":"c"},"inputs":{"x":{"path":"b.at","transform":"same"}},"when":null,"after":[],"retries":0,"substitute":null,"on_error":"stop","needs":["b"],"repeatable":false,"guarded":false},{"id":"d","skill":"python/put","arguments":{"at":"d"},"inputs":{},"when":null,"after":["c"],"retries":0,"substitute":null,"on_error":"stop","needs":["c"],"repeatable":false,"guarded":false}],"data":{},"skipped":[],"given":{},"approved":{},"questions":[],"failure":null,"message":"Done."},null]}',1798870138000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_output" VALUES('9f4f4153082a6b1b2aa2660e.0','{"id":"9f4f4153082a6b1b2aa2660e","turn":0,"fingerprint":"3295925a409ba2a2d851efad","owner":"","only":null,"request":null,"dialogue":[],"steps":[{"id":"a","skill":"python/put","arguments":{"at":"a"},"inputs":{},"when":null,"after":[],"retries":0,"substitute":null,"on_error":"stop","needs":[],"repeatable":false,"guarded":false},{"id":"b","skill":"python/get","arguments":{"at":"b"},"inputs":{},"when":null,"after":["a"],"retries":0,"substitute":null,"on_error":"stop","needs":["a"],"repeatable":true,"guarded":false},{"id":"c","skill":"python/put","arguments":{"at":"c"},"inputs":{"x":{"path":"b.at","transform":"same"}},"when":null,"after":[],"retries":0,"substitute":null,"on_error":"stop","needs":["b"],"repeatable":false,"guarded":false},{"id":"d","skill":"python/put","arguments":{"at":"d"},"inputs":{},"when":null,"after":["c"],"retries":0,"substitute":null,"on_error":"stop","needs":["c"],"repeatable":false,"guarded":false}],"data":{"a":{"at":"a"},"b":{"at":"b"},"c":{"at":"c","x":"b"},"d":{"at":"d"}},"skipped":[],"given":{},"approved":{},"questions":[],"failure":null,"message":"Done."}',NULL,1798870119000);
INSERT INTO "workflow_output" VALUES('88d59226847e72b2c0b2e670.0','{"id":"88d59226847e72b2c0b2e670","turn":0,"fingerprint":"3295925a409ba2a2d851efad","owner":"","only":null,"request":null,"dialogue":[],"steps":[{"id":"a","skill":"python/put","arguments":{"at":"a"},"inputs":{},"when":null,"after":[],"retries":0,"substitute":null,"on_error":"stop","needs":[],"repeatable":false,"guarded":false},{"id":"b","skill":"python/get","arguments":{"at":"b"},"inputs":{},"when":null,"after":["a"],"retries":0,"substitute":null,"on_error":"stop","needs":["a"],"repeatable":true,"guarded":false},{"id":"c","skill":"python/put","arguments":{"at":"c"},"inputs":{"x":{"path":"b.at","transform":"same"}},"when":null,"after":[],"retries":0,"substitute":null,"on_error":"stop","needs":["b"],"repeatable":false,"guarded":false},{"id":"d","skill":"python/put","arguments":{"at":"d"},"inputs":{},"when":null,"after":["c"],"retries":0,"substitute":null,"on_error":"stop","needs":["c"],"repeatable":false,"guarded":false}],"data":{"a":{"at":"a"},"b":{"at":"b"}},"skipped":[],"given":{},"approved":{},"questions":[{"id":"","kind":"input","message":"Which?","step":"c","skill":"python/put","arguments":{"at":"c","x":"b"}}],"failure":null,"message":"Done."}',NULL,1798870122000);
INSERT INTO "workflow_output" VALUES('ce98ed344fb5984e3d491c9f.0','{"id":"ce98ed344fb5984e3d491c9f","turn":0,"fingerprint":"35ac163747af423f963f29cc","owner":"","only":null,"request":"put a","dialogue":[],"steps":[{"id":"a","skill":"python/put","arguments":{"at":"a"},"inputs":{},"when":null,"after":[],"retries":0,"substitute":null,"on_error":"stop","needs":[],"repeatable":false,"guarded":true}],"data":{},"skipped":[],"given":{},"approved":{},"questions":[{"id":"","kind":"approval","message":"May \"python/put\" run with {\"at\": \"a\"}?","step":"a","skill":"python/put","arguments":{"at":"a"}}],"failure":null,"message":"Done."}',NULL,1798870127000);
CREATE TABLE workflow_schedules (
    schedule_id TEXT PRIMARY KEY,
    schedule_name TEXT NOT NULL UNIQUE,
    workflow_name TEXT NOT NULL,
    workflow_class_name TEXT,
    schedule TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'ACTIVE',
    context TEXT NOT NULL
, "last_fired_at" TEXT DEFAULT NULL, "automatic_backfill" BOOLEAN NOT NULL DEFAULT FALSE, "cron_timezone" TEXT DEFAULT NULL, "queue_name" TEXT DEFAULT NULL, "application_name" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL, "queue_partition_key" TEXT DEFAULT NULL);
CREATE TABLE workflow_status (
    workflow_uuid TEXT PRIMARY KEY,
    status TEXT,
    name TEXT,
    authenticated_user TEXT,
    assumed_role TEXT,
    authenticated_roles TEXT,
    request TEXT,
    output TEXT,
    error TEXT,
    executor_id TEXT,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    application_version TEXT,
    application_id TEXT,
    class_name TEXT DEFAULT NULL,
    config_name TEXT DEFAULT NULL,
    recovery_attempts INTEGER DEFAULT 0,
    queue_name TEXT,
    workflow_timeout_ms INTEGER,
    workflow_deadline_epoch_ms INTEGER,
    inputs TEXT,
    started_at_epoch_ms INTEGER,
    deduplication_id TEXT,
    priority INTEGER NOT NULL DEFAULT 0
, queue_partition_key TEXT, forked_from TEXT, "owner_xid" TEXT DEFAULT NULL, "parent_workflow_id" TEXT DEFAULT NULL, "serialization" TEXT DEFAULT NULL, "delay_until_epoch_ms" BIGINT DEFAULT NULL, "was_forked_from" BOOLEAN NOT NULL DEFAULT FALSE, "rate_limited" BOOLEAN NOT NULL DEFAULT FALSE, "completed_at" BIGINT, "attributes" TEXT, "schedule_name" TEXT, "debounce_deadline_epoch_ms" BIGINT DEFAULT NULL, "is_debounced" BOOLEAN NOT NULL DEFAULT FALSE, "application_name" TEXT DEFAULT NULL, "creator_xid" TEXT DEFAULT NULL, "suspend_key" TEXT DEFAULT NULL, "archive_pending" BOOLEAN DEFAULT NULL, "result_waiter_ids" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL);
INSERT INTO "workflow_status" VALUES('9f4f4153082a6b1b2aa2660e.0','SUCCESS','task',NULL,NULL,NULL,NULL,NULL,NULL,'c2c9e7af509f41df846141d62a9421b4',1798870119000,1798870119000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798870119000,'null',NULL,NULL,0,'skillpick','35001aef-382b-4595-b483-f7c0cf76b0e8',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('88d59226847e72b2c0b2e670.0','SUCCESS','task',NULL,NULL,NULL,NULL,NULL,NULL,'c6e74c7e12de49fcae79773b91e8567f',1798870122000,1798870122000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798870122000,'null',NULL,NULL,0,'skillpick','5f7b1c9b-52d4-4b62-af78-b4d60be9f76e',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('ce98ed344fb5984e3d491c9f.0','SUCCESS','task',NULL,NULL,NULL,NULL,NULL,NULL,'2efbc211b5da40f192a1642bb92c29e8',1798870125000,1798870127000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798870127000,'null',NULL,NULL,0,'skillpick','c393852b-f7d9-423a-8d56-866315ec86d6',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('c817329b41aba485557d5e6a.0','ENQUEUED','task',NULL,NULL,NULL,NULL,NULL,NULL,'f128899c6b474fd7ac78cd9396a912f1',1798870130000,1798870130000,'1','',NULL,NULL,0,'skillpick',NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'skillpick','6189ba79-a53e-4098-9f7c-fe686e27c6c2',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('3d8afcc48b31451ae4f815a7.0','PENDING','task',NULL,NULL,NULL,NULL,NULL,NULL,'c6d5a7c51df74dba82e686d8c4fdbfce',1798870133000,1798870133000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,'d1b8e3d3-1c64-4043-9a52-4b1579e11e0c',NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'skillpick','d1b8e3d3-1c64-4043-9a52-4b1579e11e0c',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('d57494933fcdc10e32aba1d1.0','PENDING','task',NULL,NULL,NULL,NULL,NULL,NULL,'6f4a33d0deb2493288d27cde3cbbfe89',1798870136000,1798870136000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,'04f7ceba-2df1-48e2-a15f-03a01f7e952a',NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'skillpick','04f7ceba-2df1-48e2-a15f-03a01f7e952a',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('ce753c3a7edd590d9c52ae91.0','PENDING','task',NULL,NULL,NULL,NULL,NULL,NULL,'7b2dd767e0b14047ad3a3e2f3fdfc55b',1798870138000,1798870138000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,'1dfe4d0b-b4ae-4fdc-b988-a0394df9371c',NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'skillpick','1dfe4d0b-b4ae-4fdc-b988-a0394df9371c',NULL,NULL,NULL,NULL,NULL);
CREATE INDEX skillpick_versions_change_ix ON skillpick_versions (change);
CREATE INDEX skillpick_feedback_status_ix ON skillpick_feedback (status);
CREATE INDEX skillpick_requests_at_ix ON skillpick_requests (at);
CREATE INDEX workflow_status_created_at_index ON workflow_status (created_at);
CREATE INDEX idx_workflow_topic ON notifications (destination_uuid, topic);
CREATE INDEX "idx_workflow_status_delayed" ON "workflow_status" ("delay_until_epoch_ms") WHERE status = 'DELAYED';
CREATE INDEX "idx_workflow_status_forked_from" ON "workflow_status" ("forked_from") WHERE "forked_from" IS NOT NULL;
CREATE INDEX "idx_workflow_status_parent_workflow_id" ON "workflow_status" ("parent_workflow_id") WHERE "parent_workflow_id" IS NOT NULL;
CREATE UNIQUE INDEX "uq_workflow_status_dedup_id" ON "workflow_status" ("queue_name", "deduplication_id") WHERE "deduplication_id" IS NOT NULL;
CREATE INDEX "idx_workflow_status_pending" ON "workflow_status" ("created_at") WHERE "status" = 'PENDING';
CREATE INDEX "idx_workflow_status_failed" ON "workflow_status" ("status", "created_at") WHERE "status" IN ('ERROR', 'CANCELLED', 'MAX_RECOVERY_ATTEMPTS_EXCEEDED');
CREATE INDEX "idx_workflow_status_rate_limited" ON "workflow_status" ("queue_name", "started_at_epoch_ms") WHERE "rate_limited" = TRUE;
CREATE INDEX "idx_workflow_status_completed_at" ON "workflow_status" ("completed_at") WHERE "completed_at" IS NOT NULL;
CREATE INDEX "idx_workflow_status_started_at" ON "workflow_status" ("started_at_epoch_ms") WHERE "started_at_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_workflow_status_schedule_name" ON "workflow_status" ("schedule_name") WHERE "schedule_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_owner_version"
    ON application_versions ("application_name", "version_name")
    WHERE "application_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_unclaimed_version"
    ON application_versions ("version_name")
    WHERE "application_name" IS NULL;
CREATE INDEX idx_workflow_input_retention
    ON workflow_input (retention_timestamp);
CREATE INDEX idx_workflow_output_retention
    ON workflow_output (retention_timestamp);
CREATE INDEX idx_operation_outputs_retention
    ON operation_outputs (retention_timestamp);
CREATE INDEX "idx_workflow_status_in_flight_v2" ON "workflow_status" ("queue_name", "status", "priority", "created_at", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING');
CREATE INDEX "idx_workflow_status_partition_dequeue_v3" ON "workflow_status" ("queue_name", "status", "queue_partition_key", "priority", "created_at", "workflow_uuid", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING') AND "queue_partition_key" IS NOT NULL;
CREATE INDEX "idx_operation_outputs_completed_at_function_name_v2" ON "operation_outputs" ("completed_at_epoch_ms", "function_name", "application_name");
CREATE INDEX "idx_application_versions_timestamp" ON "application_versions" ("version_timestamp" DESC);
CREATE INDEX "idx_application_versions_owner_timestamp" ON "application_versions" ("application_name", "version_timestamp" DESC);
CREATE INDEX "idx_workflow_status_suspended" ON "workflow_status" ("delay_until_epoch_ms") WHERE "status" = 'SUSPENDED';
CREATE INDEX "idx_workflow_status_deadline_v2" ON "workflow_status" ("workflow_deadline_epoch_ms") WHERE "status" IN ('ENQUEUED', 'PENDING', 'DELAYED', 'SUSPENDED') AND "workflow_deadline_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_external_objects_store_created_at" ON "external_objects" ("store_id", "created_at");
CREATE INDEX "idx_workflow_status_archive_pending" ON "workflow_status" ("application_name", "completed_at", "workflow_uuid") WHERE "archive_pending" IS TRUE;
CREATE INDEX "idx_workflow_status_object" ON "workflow_status" ("object_name", "created_at", "application_name") WHERE "object_name" IS NOT NULL;
CREATE INDEX "idx_workflow_status_object_id" ON "workflow_status" ("object_id", "created_at", "application_name") WHERE "object_id" IS NOT NULL;
DELETE FROM "sqlite_sequence";
COMMIT;
