-- A suspended or deleted user endorses nothing, so each process must read their endorsements again.
CREATE FUNCTION log_changed_endorser() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO changes (topic, id) VALUES ('endorsements', NEW.id);
    RETURN NULL;
END $$;

CREATE TRIGGER log_endorser AFTER UPDATE OF is_suspended, deleted ON users FOR EACH ROW
    WHEN ((NEW.is_suspended, NEW.deleted) <> (OLD.is_suspended, OLD.deleted)) EXECUTE FUNCTION log_changed_endorser();
