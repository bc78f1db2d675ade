- name: get_current_time
  description: Returns the current date and time, in the user's time zone or any other.
  core: true
  scenarios:
    - Relative dates such as "next Friday" must be resolved before calling another skill.
  input_schema:
    type: object
    properties:
      timezone: {type: string, description: IANA time zone such as Europe/London. Defaults to the user's own.}
  tags: [general]
  read_only: true
  idempotent: true

- name: search_knowledge_base
  description: Searches the company handbook, policies and how-to articles and returns the relevant passages with links.
  core: true
  scenarios:
    - The user asks what the rules are or how something works at the company.
  constraints:
    - Holds no personal records and does not search the shared drive.
  input_schema:
    type: object
    properties:
      query: {type: string, description: The question or keywords.}
      limit: {type: integer, default: 5, description: Most passages to return.}
    required: [query]
  tags: [general]
  read_only: true
  idempotent: true

- name: ask_user
  description: Asks the user a clarifying question when the request is ambiguous or a required detail is missing.
  core: true
  constraints:
    - Do not ask for anything that another skill can look up.
  input_schema:
    type: object
    properties:
      question: {type: string, description: One short question.}
      options: {type: array, items: {type: string}, description: "Answers to choose from, if there are only a few."}
    required: [question]
  tags: [general]
  read_only: true
  idempotent: true

- name: help
  description: Explains what this assistant can do, with sample requests.
  constraints:
    - Not for technical support; use create_it_ticket.
  input_schema:
    type: object
    properties:
      topic: {type: string, description: "An area to focus on, such as travel or HR."}
  tags: [general]
  read_only: true
  idempotent: true

- name: translate_text
  description: Translates text from one language to another, keeping the formatting.
  input_schema:
    type: object
    properties:
      text: {type: string, description: The text to translate.}
      target_language: {type: string, description: "Language code, such as de or zh-CN."}
      source_language: {type: string, description: Detected when left out.}
    required: [text, target_language]
  tags: [general]
  read_only: true
  idempotent: true

- name: set_reminder
  description: Sends the user a notification at a chosen time, once or on a schedule.
  input_schema:
    type: object
    properties:
      text: {type: string, description: What to remind the user of.}
      at: {type: string, format: date-time, description: When to send it.}
      repeat: {type: string, enum: [never, daily, weekly, monthly], description: How often it recurs.}
    required: [text, at]
  tags: [general]

- name: create_todo
  description: Adds a task to the user's personal to-do list.
  constraints:
    - For personal tasks only. Engineering work goes in the tracker with create_issue.
  input_schema:
    type: object
    properties:
      title: {type: string, description: What needs doing.}
      due: {type: string, format: date, description: "Due date, if any."}
    required: [title]
  tags: [general]

- name: list_todos
  description: Lists the tasks on the user's personal to-do list.
  input_schema:
    type: object
    properties:
      status: {type: string, enum: [open, done, all], description: Which tasks to show.}
      due_before: {type: string, format: date, description: Only tasks due before this date.}
  tags: [general]
  read_only: true
  idempotent: true

- name: calculate
  description: Evaluates an arithmetic expression exactly.
  input_schema:
    type: object
    properties:
      expression: {type: string, description: For example (1200 - 950) / 950.}
    required: [expression]
  tags: [general]
  read_only: true
  idempotent: true
