"""The data: instances, schedules, streams, the judge, generators and files."""
