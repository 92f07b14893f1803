BEGIN TRANSACTION;
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL);
INSERT INTO "application_versions" VALUES('f632ef1b-9c7d-4361-9863-5118a0cec3ad','1',1798205464000,1798205464000,'prloop');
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
INSERT INTO "operation_outputs" VALUES('sweep:131a3707-8331-4113-9e95-9a355280f4a4',1,'sweep.work','null',NULL,NULL,1798205466069,1798205466119,'portable_json','prloop',1798205466000);
INSERT INTO "operation_outputs" VALUES('pass:5b6fcdeb-b197-4701-b013-8d7b04c1b981',1,'pass.work','null',NULL,NULL,1798205466357,1798205466897,'portable_json','prloop',1798205466000);
CREATE TABLE prloop_deliveries (
	id TEXT NOT NULL, 
	event TEXT NOT NULL, 
	repo TEXT NOT NULL, 
	sha TEXT, 
	received_at DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "prloop_deliveries" VALUES('delivery-1','pull_request','acme/widgets','7ff6fb820c3a01a738de58c0e67b5e69c2e9558f',1.79820546624649500841e+09);
INSERT INTO "prloop_deliveries" VALUES('delivery-2','pull_request','acme/widgets','7ff6fb820c3a01a738de58c0e67b5e69c2e9558f',1.79820546693948292733e+09);
INSERT INTO "prloop_deliveries" VALUES('delivery-3','pull_request','acme/widgets','7ff6fb820c3a01a738de58c0e67b5e69c2e9558f',1.79820546762643504144e+09);
CREATE TABLE prloop_heads (
	sha TEXT NOT NULL, 
	pull TEXT NOT NULL, 
	seen_at DOUBLE NOT NULL, 
	PRIMARY KEY (sha, pull)
);
INSERT INTO "prloop_heads" VALUES('7ff6fb820c3a01a738de58c0e67b5e69c2e9558f','acme/widgets#1',1.79820546624839305883e+09);
INSERT INTO "prloop_heads" VALUES('7ff6fb820c3a01a738de58c0e67b5e69c2e9558f','acme/widgets#2',1.79820546694037103653e+09);
INSERT INTO "prloop_heads" VALUES('7ff6fb820c3a01a738de58c0e67b5e69c2e9558f','acme/widgets#3',1.79820546762739300722e+09);
CREATE TABLE prloop_pulls (
	"key" TEXT NOT NULL, 
	standing TEXT DEFAULT 'new' NOT NULL, 
	news BIGINT DEFAULT '0' NOT NULL, 
	queued_at DOUBLE, 
	timer TEXT, 
	due_at DOUBLE, 
	failures INTEGER DEFAULT '0' NOT NULL, 
	pulse TEXT, 
	ending TEXT, 
	touched_at DOUBLE NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "prloop_pulls" VALUES('acme/widgets#1','in',1,NULL,'timer:2d7bea14-d7b6-4ae7-8a87-4372a02c2ce5',1.79820666686534690863e+09,0,NULL,NULL,1.79820546687187409395e+09);
INSERT INTO "prloop_pulls" VALUES('acme/widgets#2','in',1,NULL,NULL,NULL,0,NULL,NULL,1.79820546707314801214e+09);
INSERT INTO "prloop_pulls" VALUES('acme/widgets#3','new',1,1.79820546762970089917e+09,NULL,NULL,0,NULL,NULL,1.79820546762763404848e+09);
CREATE TABLE prloop_service (
	format INTEGER NOT NULL, 
	name TEXT NOT NULL
);
INSERT INTO "prloop_service" VALUES(1,'service-06083b55');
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
INSERT INTO "queues" VALUES('368FC732D23DAE9933185583B39CBEDC','pass',1,NULL,NULL,NULL,1,1,0.1,1798205464000,1798205464489,'prloop',1,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('2C0E3937CC877EAF421EB2659D79C80D','timer',NULL,NULL,NULL,NULL,1,0,0.25,1798205464000,1798205464508,'prloop',NULL,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('D6577901D5BE82C6C83ECBCEF4BBD32F','sweep',1,NULL,NULL,NULL,1,0,0.5,1798205464000,1798205464542,'prloop',NULL,NULL,NULL,NULL);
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
INSERT INTO "workflow_input" VALUES('sweep:131a3707-8331-4113-9e95-9a355280f4a4','{"namedArgs":{},"positionalArgs":[0]}',1798205464000);
INSERT INTO "workflow_input" VALUES('sweep:1892160000','{"namedArgs":{},"positionalArgs":[1892160000]}',1798205466000);
INSERT INTO "workflow_input" VALUES('pass:5b6fcdeb-b197-4701-b013-8d7b04c1b981','{"namedArgs":{},"positionalArgs":["acme/widgets#1"]}',1798205466000);
INSERT INTO "workflow_input" VALUES('timer:2d7bea14-d7b6-4ae7-8a87-4372a02c2ce5','{"namedArgs":{},"positionalArgs":["acme/widgets#1","timer:2d7bea14-d7b6-4ae7-8a87-4372a02c2ce5"]}',1798205466000);
INSERT INTO "workflow_input" VALUES('pass:1ea308c6-9b92-4b46-8674-75d9a7002076','{"namedArgs":{},"positionalArgs":["acme/widgets#2"]}',1798205466000);
INSERT INTO "workflow_input" VALUES('pass:faf379ca-783a-43ed-b40c-756fc7ffe0db','{"namedArgs":{},"positionalArgs":["acme/widgets#3"]}',1798205467000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_output" VALUES('sweep:131a3707-8331-4113-9e95-9a355280f4a4','null',NULL,1798205466000);
INSERT INTO "workflow_output" VALUES('pass:5b6fcdeb-b197-4701-b013-8d7b04c1b981','null',NULL,1798205466000);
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
INSERT INTO "workflow_status" VALUES('sweep:131a3707-8331-4113-9e95-9a355280f4a4','SUCCESS','sweep',NULL,NULL,NULL,NULL,NULL,NULL,'721590495',1798205464000,1798205466000,'1',NULL,NULL,NULL,1,'sweep',NULL,NULL,NULL,1798205466000,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798205466000,'null',NULL,NULL,0,'prloop','749b4786-518f-4051-be04-e5cde439bdab',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('sweep:1892160000','DELAYED','sweep',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798205466000,1798205466000,'1',NULL,NULL,NULL,0,'sweep',NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',1892160000000,0,0,NULL,'null',NULL,NULL,0,'prloop','799af08c-6a3a-471c-adaf-04b014183545',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('pass:5b6fcdeb-b197-4701-b013-8d7b04c1b981','SUCCESS','pass',NULL,NULL,NULL,NULL,NULL,NULL,'721590495',1798205466000,1798205466000,'1',NULL,NULL,NULL,1,'pass',NULL,NULL,NULL,1798205466000,NULL,0,'acme/widgets#1',NULL,NULL,NULL,'portable_json',NULL,0,0,1798205466000,'null',NULL,NULL,0,'prloop','269513a8-a36c-4cd0-9ce7-d1b5262bbd7e',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('timer:2d7bea14-d7b6-4ae7-8a87-4372a02c2ce5','DELAYED','timer',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798205466000,1798205466000,'1',NULL,NULL,NULL,0,'timer',NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',1798206666865,0,0,NULL,'null',NULL,NULL,0,'prloop','2756df47-49dd-4497-be0d-22aac0b7a2cc',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('pass:1ea308c6-9b92-4b46-8674-75d9a7002076','PENDING','pass',NULL,NULL,NULL,NULL,NULL,NULL,'721590495',1798205466000,1798205466000,'1',NULL,NULL,NULL,1,'pass',NULL,NULL,NULL,1798205466000,NULL,0,'acme/widgets#2',NULL,'248e1070-0c32-4fae-a108-77af1c4fc1ee',NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'prloop','8c6d91db-db7a-4d56-b027-e0b584a0944c',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('pass:faf379ca-783a-43ed-b40c-756fc7ffe0db','ENQUEUED','pass',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798205467000,1798205467000,'1',NULL,NULL,NULL,0,'pass',NULL,NULL,NULL,NULL,NULL,0,'acme/widgets#3',NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'prloop','00b37c7c-7ef5-4f46-9cdd-70ba78f3f694',NULL,NULL,NULL,NULL,NULL);
CREATE INDEX ix_prloop_deliveries_received_at ON prloop_deliveries (received_at);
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
COMMIT;
