-- What lets an event close itself once its drift is gone.

-- store/closing.c repeats the condition. A loss that a tracked contract took counts as open.
CREATE INDEX event_closable ON driftguard.event (contract_id)
    WHERE NOT blocked AND source = target
      AND (status = 'pending' OR (reviewed_at IS NULL AND shape IS NULL));

CREATE INDEX outbox_held ON driftguard.outbox ((message -> 'event_id'))
    WHERE message ? 'held_until';
