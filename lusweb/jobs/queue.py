"""The Celery app. A message names a queue, and is only a hint: the database's rows are the truth."""

from celery import Celery
from django.conf import settings

FOLDER = {
    "broker_url": "filesystem://localhost",
    "broker_transport": "lusweb.jobs.broker:Transport",
    "broker_transport_options": dict.fromkeys(
        ("data_folder_in", "data_folder_out", "control_folder"), str(settings.DATA / "queue")
    ),
}
REDIS = {
    "broker_url": settings.REDIS_URL,
    "broker_transport_options": {
        "socket_connect_timeout": 2,
        "socket_timeout": 5,
        "max_retries": 0,
    },
}

WORK_THROUGH = "work_through"
# Clinical clips have a worker to themselves. Archives, exports and training share the other.
QUEUES = CLINICAL_QUEUE, JOB_QUEUE = "clips", "jobs"

app = Celery("lusweb", fixups=[])  # Its Django fix-up would load every view into each process.
app.conf.update(
    **(REDIS if settings.REDIS_URL else FOLDER),
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_ignore_result=True,
    task_publish_retry=False,  # The sweeper sends it again; a request must not wait.
    # Early acknowledgement: the lease on the row, not the broker, hands out lost work again.
    task_acks_late=False,
    worker_prefetch_multiplier=1,
    worker_pool_start_method="spawn",
    worker_proc_alive_timeout=120,
    worker_lost_wait=0.5,  # No result is on its way, so a killed process is reported at once.
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
)


def wake_a_worker(queue: str) -> None:
    app.send_task(WORK_THROUGH, [queue], queue=queue)


def backlog(queue: str) -> int:
    """How many messages wait in the broker."""
    with app.connection_for_write() as connection:
        return connection.default_channel.queue_declare(queue).message_count
