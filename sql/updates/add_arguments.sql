-- Gives a function more arguments, after those that it has. Its definition then sets the defaults.
--
-- Dropping the function would take users' views and grants with it, and an overload would make
-- calls ambiguous. So its catalog row is changed in place, as contrib's update scripts do.
CREATE PROCEDURE driftguard.add_arguments(function regprocedure, names text[], types regtype[])
    LANGUAGE sql
AS $$
    UPDATE pg_proc
    SET pronargs = pronargs + cardinality(names),
        proargtypes = array_to_string(proargtypes::oid[] || types::oid[], ' ')::oidvector,
        proargnames = proargnames[:pronargs] || names || proargnames[pronargs + 1:],
        proallargtypes = CASE WHEN proallargtypes IS NOT NULL THEN
            proallargtypes[:pronargs] || types::oid[] || proallargtypes[pronargs + 1:] END,
        proargmodes = CASE WHEN proargmodes IS NOT NULL THEN
            array_fill('i'::"char", ARRAY[cardinality(names)]) || proargmodes END,
        pronargdefaults = 0, proargdefaults = NULL
    WHERE oid = function
$$;
