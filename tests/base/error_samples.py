"""Errors as libraries word them, model-labelled. `§` stands for a secret, and «these» parts must stay readable."""

import base64
import string
from pathlib import Path

ALPHANUMERIC = string.ascii_letters + string.digits


def password(random):
    """As a person or a generator makes one: short, and with any sign inside it."""
    parts = ["".join(random.choices(ALPHANUMERIC, k=5)) + random.choice(string.digits) for _ in range(2)]
    return random.choice("&\"'@#;:/%!$=,)?+").join(parts)


def word(random):
    """Not random to look at, so only its place gives it away."""
    return random.choice(["Sunflower", "tangerine", "Marmalade", "quicksilver"]) + str(random.randrange(10, 9999))


def token(random):
    raw = random.randbytes(random.choice([24, 30, 32, 48]))
    return random.choice(
        [
            raw.hex(),
            base64.b64encode(raw).decode(),
            base64.urlsafe_b64encode(raw).decode(),
            base64.b32encode(raw).decode(),
            "".join(random.choices(ALPHANUMERIC, k=len(raw))),
        ]
    )


def lines(text):
    return [line.replace("⏎", "\n") for line in text.strip().splitlines()]


# The secret is any password.
BY_PLACE = lines(r"""
OperationalError: could not connect to postgresql://etl:§@«db.internal:5432/sales»
«OperationalError»: «host=db-1» password=§ «dbname=sales»
pyodbc.Error: «Server=sql-1»;UID=etl;PWD=§;«Database=sales»
Command '['«mysqldump»', '-uroot', '-p§', 'sales']' «returned non-zero exit status 2»
Command '«sqlcmd» -S db -P § -Q "select 1"' «timed out after 30 seconds»
Command 'set -e⏎load --login §⏎echo done' «returned non-zero exit status 1»
Bash command failed: «mysqldump» -uroot -p§ «sales»
Running command: ['«/usr/bin/bash»', '-c', 'load §']
AirflowException: Cannot execute: «spark-submit» --conf a.b=§ job.py. «Error code is: 1».
+ «redis-cli» auth §⏎«NOAUTH Authentication required»
COPY «sales.orders» FROM '«s3://lake/orders/»' ACCESS_KEY_ID 'a' SECRET_ACCESS_KEY '§' «CSV»
CREATE USER «etl» IDENTIFIED BY '§' «failed»
ALTER ROLE «etl» WITH PASSWORD '§';
«401» for {"user": "«etl»", "password": "§", "host": "«db-1»"}
«400 Client Error» for url: «https://login.example.com/callback»?code=§&state=1
Authorization: ApiKey § «was refused»
Cookie: theme=dark; sid=§⏎«Host: api.example.com»
«ConfigError»:⏎  «user: etl»⏎  password: §⏎  «host: db-1»
export DB_PASS=§ «failed»
curl -u etl:§ «https://api.example.com/v1/orders»
<«user»>etl</user><password>§</password>
«load» --api-key § «--table orders»
dial etl:§@«tcp(db:3306)/sales»
""")

# The secret has no sign in it.
BY_PLACE_IF_PLAIN = lines(r"""
HTTPSConnectionPool(host='«hooks.slack.com»', port=443): «Max retries exceeded» with url: /services/T0/B0/§ («Caused by»
«404» for url: https://«discord.com»/api/webhooks/1234/§
«404» for url: https://«chat.example.com»/hooks/§
HTTPSConnectionPool(host='«api.telegram.org»', port=443): Max retries exceeded with url: /bot1234:§/sendMessage
«failed» with headers={'Accept': 'a', 'X-Whatever': '§'} «after 3 tries»
«failed» with env={'A': 'b',⏎     'WAREHOUSE': '§'} «after 3 tries»
[SQL: INSERT INTO «users» VALUES (?, ?)]⏎[parameters: ('etl', '§')]
send: b'«GET /v1/orders» HTTP/1.1\r\nX-Vendor-Auth: §\r\n«Accept»: */*'
could not translate host name "§@«db.internal»" to address
«login failed» for «etl» with password §
HTTPError: «403» with auth=('etl', '§')
{\"client_secret\": \"§\", \"scope\": \"«read»\"}
""")

# Only its look gives the secret away.
BY_LOOK = lines("""
«ValueError»: § «was refused by» «api.example.com»
«KeyError»: '§'
«401» for url: «https://api.example.com/v3/»§«/orders»
""")

AWKWARD = lines(Path(__file__).with_name("awkward_errors.txt").read_text(encoding="utf-8"))

READABLE = lines(r"""
Duplicate key: order_id=42
Unexpected headers: ['id', 'name'] in orders.csv
Missing params: ['start_date']
Table proj:ds.LR_Q3FY24_v2Stg not found
FileNotFoundError: [Errno 2] No such file or directory: '/opt/airflow/data/{name}/{date}/part-00000-{uuid}.c000.parquet'
NoSuchKey: s3://lake-prod/{name}/dt={date}/{hex}.csv.gz
UndefinedColumn: column "{name}" of relation "{camel}" does not exist
NotFound: 404 Table acme-prod:{name}.{camel}_20270104 was not found in location EU
Pod {dashed}-{suffix} returned a failure, as did {dashed}-7d9f8b6c5d-{suffix} and {dashed}-{uuid}
could not translate host name "{dashed}.c9akciq32xyz.eu-west-1.rds.amazonaws.com" to address
DagRunAlreadyExists: manual__{date}T10:00:00.123456+00:00_{mixed} of {name}
Run scheduled__{date}T00:00:00+00:00 of {camel} failed at 20270104T101500Z
404 for url: https://airflow.example.com/api/v2/dags/{name}/dagRuns/manual__{date}T10%3A00%3A00%2B00%3A00
File "/usr/lib/python3.11/site-packages/airflow/providers/http/hooks/http.py", line 12, in {name}
AttributeError: 'S3ToGCSOperator' object has no attribute '{camel}'
Query {uuid} failed (request id: {hex}) on image etl@sha256:{hex}{hex}
duplicate key value violates unique constraint "{name}_pkey": Key (id)=(42) already exists
psycopg2.errors.InvalidPassword: password authentication failed for user "{name}"
Access denied for user '{name}'@'10.0.0.7' (using password: YES)
An error occurred (ExpiredToken) when calling the GetObject operation: The provided token has expired.
KeyError: "['user', 'password', 'token', '{name}'] not in index"
secret "{dashed}" not found, and key={name}/{date}.csv is missing
mkdir -p /data/{name} failed, as did ssh -p 2222 etl@{dashed}
""")

_WORDS = "orders customer daily fact dim stg crm etl kpi gdpr xml v2 eu s3 load sync rechnung zahlungen q4 dwh"


def names(random):
    words = random.sample(_WORDS.split(), random.randint(2, 5))
    digits = random.randbytes(16).hex()
    return {
        "name": "_".join(words),
        "dashed": "-".join(words),
        "camel": "".join(map(str.title, words)),
        "date": f"2027-{random.randint(1, 12):02}-{random.randint(1, 28):02}",
        "hex": random.randbytes(16).hex(),
        "uuid": "-".join(digits[start:end] for start, end in ((0, 8), (8, 12), (12, 16), (16, 20), (20, 32))),
        "suffix": "".join(random.choices(string.ascii_lowercase + string.digits, k=8)),
        "mixed": "".join(random.choices(ALPHANUMERIC, k=8)),
    }
