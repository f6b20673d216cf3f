-- The contracts of the schema $1 and the tag $2, as a JSON array. Either may be NULL.
SELECT coalesce(json_agg(name), '[]') AS names
FROM driftguard.contracts
WHERE ($1::text IS NULL OR starts_with(relation, quote_ident((parse_ident($1))[1]) || '.'))
  AND ($2::text IS NULL OR $2 = ANY (tags))
