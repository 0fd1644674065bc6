"""Adds a fleet's GC logs to Parquet tables, and lists the hosts that were paused longest.

Usage: spark-submit spark_fleet.py LOGS TABLES

LOGS holds a directory for each host. Every executor needs both paths, and gcscope on its PATH.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from pyspark.sql import SparkSession

# A run gets another id when its oldest part is deleted, so a pause is known by its own times.
# Pauses that are alike in those are told apart by their dates or, without dates, by counting.
FOUND = """
SELECT *, to_date(time) AS day,
       row_number() OVER (PARTITION BY host, start_ns, duration_ns ORDER BY time) AS occurrence
FROM exported
"""
NEW = """
SELECT * FROM found ANTI JOIN stored
ON found.host = stored.host
   AND found.start_ns <=> stored.start_ns AND found.duration_ns = stored.duration_ns
   AND coalesce(abs(found.time - stored.time) < INTERVAL 5 SECONDS,
                found.occurrence = stored.occurrence)
"""
WORST_HOSTS = """
SELECT host, count(*) AS pauses, sum(duration_ns) / 1e6 AS total_ms,
       max(duration_ns) / 1e6 AS longest_ms
FROM stored GROUP BY host ORDER BY total_ms DESC
"""


def export(host: Path, staging: str) -> list[str]:
    """Runs on an executor. Returns gcscope's messages if it failed."""
    command = ["gcscope", "export", str(host), "-o", f"{staging}/host={host.name}", "-j", "1"]
    command += ["--format", "parquet", "--table", "runs", "--table", "pauses"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return [f"{host.name} failed: {done.stderr}"] if done.returncode else []


def main(logs: Path, tables: Path) -> list[str]:
    spark = SparkSession.builder.appName("gcscope").getOrCreate()
    spark.conf.set("spark.sql.session.timeZone", "UTC")
    # Or else the host 007 would become 7.
    spark.conf.set("spark.sql.sources.partitionColumnTypeInference.enabled", "false")
    hosts = [path for path in logs.iterdir() if path.is_dir()]
    pauses = tables / "pauses"
    pauses.mkdir(parents=True, exist_ok=True)

    with TemporaryDirectory(dir=tables) as staging:
        work = spark.sparkContext.parallelize(hosts)
        failures = work.flatMap(lambda host: export(host, staging)).collect()
        if len(failures) == len(hosts):
            return [*failures, f"no directory in {logs} could be exported"]
        runs = spark.read.parquet(f"file:{staging}", pathGlobFilter="runs.parquet")
        runs.write.parquet(f"file:{tables}/runs", mode="overwrite")

        exported = spark.read.parquet(f"file:{staging}", pathGlobFilter="pauses.parquet")
        exported.createTempView("exported")
        found = spark.sql(FOUND)
        found.createTempView("found")
        stored = spark.read.schema(found.schema)
        stored.parquet(f"file:{pauses}").createTempView("stored")
        spark.sql(NEW).write.parquet(f"file:{pauses}", mode="append", partitionBy="day")

    stored.parquet(f"file:{pauses}").createOrReplaceTempView("stored")
    spark.sql(WORST_HOSTS).show(truncate=False)
    return failures


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit("\n".join(main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())) or 0)
