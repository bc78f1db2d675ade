- name: create_issue
  description: Files a bug or feature request in the engineering issue tracker.
  input_schema:
    type: object
    properties:
      project: {type: string, description: "Project key, such as WEB."}
      title: {type: string, description: One-line summary.}
      type: {type: string, enum: [bug, feature, task], description: Kind of issue.}
      description: {type: string, description: Details and steps to reproduce.}
    required: [project, title]
  tags: [engineering]

- name: search_issues
  description: Searches the engineering issue tracker by text, assignee, status or sprint.
  input_schema:
    type: object
    properties:
      query: {type: string, description: Words or an issue key.}
      assignee: {type: string, description: Who it is assigned to.}
      status: {type: string, enum: [open, in_progress, done], description: Issue status.}
  tags: [engineering]
  read_only: true
  idempotent: true

- name: list_pull_requests
  description: Lists open pull requests with their review state.
  input_schema:
    type: object
    properties:
      repository: {type: string, description: Repository name.}
      filter: {type: string, enum: [mine, review_requested, all], description: Whose pull requests to show.}
  tags: [engineering]
  read_only: true
  idempotent: true

- name: get_build_status
  description: Gets the result of the latest CI run for a branch, including which jobs failed.
  input_schema:
    type: object
    properties:
      repository: {type: string, description: Repository name.}
      branch: {type: string, description: Defaults to main.}
    required: [repository]
  tags: [engineering]
  read_only: true
  idempotent: true

- name: rerun_build
  description: Runs a CI build again.
  dependencies: [get_build_status]
  input_schema:
    type: object
    properties:
      run_id: {type: string, description: The run to repeat.}
      failed_only: {type: boolean, description: Repeat only the jobs that failed.}
    required: [run_id]
  tags: [engineering]

- name: deploy_service
  description: Deploys a version of a service to staging or production.
  constraints:
    - The build must have passed. Production deploys are refused during a change freeze.
  dependencies: [get_build_status]
  input_schema:
    type: object
    properties:
      service: {type: string, description: Service name.}
      version: {type: string, description: Tag or commit.}
      environment: {type: string, enum: [staging, production], description: Where to deploy.}
    required: [service, version, environment]
  tags: [engineering]

- name: rollback_deployment
  description: Returns a service to the version that was running before its last deploy.
  scenarios:
    - Errors or latency rose right after a release.
  input_schema:
    type: object
    properties:
      service: {type: string, description: Service name.}
      environment: {type: string, enum: [staging, production], description: Where to roll back.}
      to_version: {type: string, description: Defaults to the previous version.}
    required: [service, environment]
  tags: [engineering]

- name: get_on_call
  description: Shows who is on call for a team or service, now or on a later date. Notifies no one.
  input_schema:
    type: object
    properties:
      team: {type: string, description: Team or service.}
      at: {type: string, format: date-time, description: Defaults to now.}
    required: [team]
  tags: [engineering]
  read_only: true
  idempotent: true

- name: page_on_call
  description: Pages a team's on-call engineer and opens an incident.
  scenarios:
    - Production is down or customers are affected right now.
  constraints:
    - Wakes people up. Anything that can wait goes in create_issue.
  input_schema:
    type: object
    properties:
      team: {type: string, description: Team or service to page.}
      summary: {type: string, description: What is broken.}
      severity: {type: string, enum: [sev1, sev2, sev3], description: Impact on customers.}
    required: [team, summary, severity]
  tags: [engineering]

- name: search_logs
  description: Searches application logs for a service over a time range.
  constraints:
    - Logs are kept for 30 days.
  input_schema:
    type: object
    properties:
      service: {type: string, description: Service name.}
      query: {type: string, description: "Text, request ID or filter expression."}
      since: {type: string, format: date-time, description: Defaults to an hour ago.}
    required: [service, query]
  tags: [engineering]
  read_only: true
  idempotent: true

- name: query_metrics
  description: Returns latency, error rate, traffic or resource use for a service over time.
  input_schema:
    type: object
    properties:
      service: {type: string, description: Service name.}
      metric: {type: string, enum: [latency, error_rate, requests, cpu, memory], description: What to measure.}
      window: {type: string, description: "Period, such as 1h or 7d."}
    required: [service, metric]
  tags: [engineering]
  read_only: true
  idempotent: true

- name: set_feature_flag
  description: Turns a feature flag on or off, or sets its rollout percentage.
  input_schema:
    type: object
    properties:
      flag: {type: string, description: Flag key.}
      environment: {type: string, enum: [staging, production], description: Where to change it.}
      percent: {type: integer, description: "Share of users, from 0 (off) to 100 (on)."}
    required: [flag, environment, percent]
  tags: [engineering]
  idempotent: true
