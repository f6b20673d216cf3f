-- Every function and view. An update runs these again, each as CREATE OR REPLACE.

\ir views.sql
\ir contracts.sql
\ir checks.sql
\ir inbox.sql
\ir approvals.sql
\ir organisations.sql
\ir documents.sql
\ir files.sql
\ir exchange.sql
\ir monitors.sql
\ir outbox.sql
\ir channels.sql
\ir connections.sql
\ir guard.sql
\ir replication.sql
\ir history.sql
\ir status.sql
\ir tokens.sql
\ir console/routes.sql
\ir console/answer.sql
\ir console/description.sql
\ir console/events.sql
\ir console/contracts.sql
\ir console/organisation.sql
