-- Channels: where notifications go. Their messages wait in the outbox.

CREATE VIEW driftguard.channels WITH (security_barrier) AS
SELECT h.name, h.kind, c.name AS contract, h.monitor, h.min_severity,
       (SELECT count(*) FROM driftguard.outbox WHERE channel_id = h.id) AS queued,
       h.failures, h.last_error, h.last_sent_at, h.created_by, h.created_at, h.org
FROM driftguard.channel h
LEFT JOIN driftguard.contract c ON c.id = h.contract_id
WHERE h.org = (SELECT driftguard.visible_org('viewer'));
COMMENT ON VIEW driftguard.channels IS 'Where notifications go, and how many are waiting';

CREATE FUNCTION drift_channel_create(name text, kind text, sealed text, contract text = NULL,
                                     monitor text = NULL, min_severity text = 'trivial',
                                     replace boolean = false)
    RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_channel_create IS
    'Stores a channel whose URL "driftguard channel add" has encrypted';

CREATE FUNCTION drift_channel_alter(name text, min_severity text)
    RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_channel_alter IS 'Sets the lowest severity that a channel hears of';

CREATE FUNCTION drift_channel_drop(name text)
    RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE c;
COMMENT ON FUNCTION drift_channel_drop IS 'Removes a channel and its waiting messages';
