CREATE OR REPLACE FUNCTION latch._interval_in_words(span interval)
RETURNS text
LANGUAGE sql IMMUTABLE
RETURN (
  SELECT string_agg(amount || ' ' || unit || CASE WHEN amount = 1 THEN '' ELSE 's' END, ' ' ORDER BY place)
  FROM (SELECT ceil(extract(epoch FROM span))::bigint AS seconds) whole,
       LATERAL (VALUES (1, seconds / 86400, 'day'), (2, seconds / 3600 % 24, 'hour'),
                       (3, seconds / 60 % 60, 'minute'), (4, seconds % 60, 'second')) parts (place, amount, unit)
  WHERE amount > 0);

COMMENT ON FUNCTION latch._interval_in_words(interval) IS
  'Private. An interval as a person would say it: 1 hour 30 minutes.';
REVOKE ALL ON FUNCTION latch._interval_in_words(interval) FROM PUBLIC;
