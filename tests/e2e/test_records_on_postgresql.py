"""The hand-written copy, the grid's subqueries and the streamed files, on the other database."""

import json

from team import Job


def test_snapshots_files_pay_and_the_grid_work_on_postgresql(cluster):
    job = Job(cluster.lead(), tasks=4, gold=2, price="0.5")
    done = job.work(job.hire(), most=4)
    job.settle()

    def lines(path):
        return list(map(json.loads, job.lead.get(job.api + path).text.splitlines()))

    snapshot = job.post("snapshots/", {"name": "First"})["id"]
    today = lines("export/labels/?type=jsonl&id_field=text")
    assert len(today) == 6
    assert lines(f"export/labels/?type=jsonl&id_field=text&snapshot={snapshot}") == today
    assert [vote["task"] for vote in lines("export/votes/?type=jsonl")] == sorted(done)
    assert job.post("pay/periods/")["total"] == "2.0000"

    line = {"filter": "filter:tasks:crowdqc_gold", "operator": "equal", "type": "Boolean"}
    query = {"filters": {"conjunction": "and", "items": [line | {"value": True}]}}
    query["ordering"] = ["-tasks:crowdqc_consensus"]
    grid = job.lead.get("/api/tasks/", params={"project": job.id, "query": json.dumps(query)})
    assert [row["id"] for row in grid.json()["tasks"]] == job.gold[::-1]
    assert job.lead.get("/admin/crowdqc/label/?q=cat").status_code == 200
