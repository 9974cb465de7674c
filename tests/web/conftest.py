"""The real Label Studio, loaded into this process. Each test's changes are rolled back."""

import atexit
import os
import shutil
import tempfile
from uuid import UUID

import django
import httpx
import pytest

import servers
from crowdqc_plugin.simulation.member import Member
from team import Job

_data_dir = servers.data_dir_from(servers.crowdqc_database(), tempfile.mkdtemp())
atexit.register(shutil.rmtree, _data_dir, ignore_errors=True)
with pytest.MonkeyPatch.context() as patch:
    patch.setattr(os, "environ", servers.environment())
    os.environ.update(
        DJANGO_SETTINGS_MODULE="crowdqc_django.settings",
        LABEL_STUDIO_BASE_DATA_DIR=str(_data_dir),
        LOCAL_FILES_SERVING_ENABLED="true",
        LOCAL_FILES_DOCUMENT_ROOT=str(_data_dir / "files"),
    )
    django.setup()


@pytest.fixture(scope="session")
def transport():
    from django.conf import settings
    from django.core import signals
    from django.core.wsgi import get_wsgi_application
    from django.db import close_old_connections

    from crowdqc_django.host.accounts import ensure_user

    # Tests sign up hundreds of people, and a real hash takes a third of a second.
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    lead = ensure_user(servers.LEAD, None)
    lead.set_password(servers.PASSWORD)
    lead.save()
    signals.request_started.disconnect(close_old_connections)
    signals.request_finished.disconnect(close_old_connections)
    return httpx.WSGITransport(get_wsgi_application())


@pytest.fixture(autouse=True)
def rollback(transport):
    from django.db import transaction

    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@pytest.fixture
def visitor(transport):
    """Someone who is signed out."""
    return Member("http://localhost", transport)


@pytest.fixture
def lead(transport):
    return Member("http://localhost", transport).sign_in(servers.LEAD, servers.PASSWORD)


@pytest.fixture
def start(lead):
    """Makes a `Job`. Its background work is done only when a test asks for results."""
    from crowdqc_django.models import Project
    from crowdqc_django.services import jobs

    def start_job(**options):
        job = Job(lead, catch_up=jobs.finish, **options)
        # The secret seeds the gold draw.
        Project.objects.filter(pk=job.id).update(secret=UUID(int=0))
        return job

    return start_job
