"""What is built on the tasks. Each feature has its actions, queries, jobs and pages in its folder."""
