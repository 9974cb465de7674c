"""A job's Quality pages, read and posted to without a browser."""

from team import choice


class Pages:
    def __init__(self, job, member=None):
        self.job, self.member = job, member or job.lead
        self.root = f"/projects/{job.id}/quality/"

    def get(self, path=""):
        return self._own_part(self.member.get(self.root + path))

    def post(self, path, files=None, **fields):
        reply = self.member.post(self.root + path, data=fields, files=files, follow_redirects=True)
        self.landed = str(reply.url).partition(self.root)[2]
        return self._own_part(reply)

    def settled(self, *paths):
        """The pages once the worker has built what they ask for."""
        for _ in range(2):
            self.job.settle()
            shown = [self.get(path) for path in paths]
        return shown

    def history(self, people, answer, tasks=None):
        """Store each person's answer to each task, as if given before control."""
        from tasks.models import Annotation

        from crowdqc_django.services import projects

        Annotation.objects.bulk_create(
            Annotation(
                project_id=self.job.id,
                task_id=task,
                completed_by_id=person.id,
                updated_by_id=person.id,
                result=choice(answer(person, task)),
                lead_time=5,
            )
            for task in tasks or self.job.truth
            for person in people
        )
        projects.rebuild(self.job.id)
        self.job.settle()

    def _own_part(self, reply):
        assert reply.status_code == 200, reply.text[-2000:]
        return reply.text.partition('id="cq-page"')[2]
