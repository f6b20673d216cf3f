"""A channel is told who a refused change would have hurt."""

from contextlib import closing

import psycopg2
import pytest

from program import ORDERS
from receiver import SLACK_PATH, texts_of
from serving import Service


@pytest.mark.one_version
def test_slack_names_the_users_of_a_column(new_cluster, receiver, tmp_path):
    db = new_cluster({"shared_preload_libraries": "driftguard"}).create_database("shop")
    with closing(Service(db, tmp_path)) as service:
        service.add_channel("team", "slack", receiver.url(SLACK_PATH))
        db.execute(ORDERS)
        db.connect().cursor().execute("SET application_name = '<!here>'; SELECT amount FROM orders")
        with pytest.raises(psycopg2.Error, match="Contract violation"):
            db.execute("ALTER TABLE orders DROP amount")
        service.serve()
        service.wait_until_delivered()

    [delivery] = receiver.accepted(SLACK_PATH)
    shown = "\n".join(text["text"] for text, _ in texts_of(delivery.message))
    assert "• column 'amount' is missing; read by postgres (&lt;!here&gt;), " in shown
