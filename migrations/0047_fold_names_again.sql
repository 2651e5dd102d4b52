-- no transaction

-- Names are now folded further, and keyed by pairs of words too. This makes every entry wait for the index.
-- A process indexes all that wait before it serves.
DO $$
DECLARE
    done bigint := 0;
    last bigint := (SELECT max(id) FROM search_entries);
    upto bigint;
BEGIN
    WHILE done < last LOOP
        upto := coalesce((SELECT id FROM search_entries WHERE id > done ORDER BY id OFFSET 4999 LIMIT 1), last);
        UPDATE search_entries e SET unindexed = coalesce(
            (SELECT ARRAY[handle, name] FROM users WHERE id = e.id), (SELECT ARRAY[external_id, name] FROM topics WHERE id = e.id))
        WHERE id > done AND id <= upto AND unindexed IS NULL;
        COMMIT;
        done := upto;
        RAISE INFO 'listing names to index again, % %%', 100 * done / last;
    END LOOP;
END $$;
