# The OpenAPI document's examples. tests/service/test_reference.py makes these calls in this order.
POST /v1/route:
  body: {request: remind me to call Ann at 4, top_k: 2}
  answer:
    decision: select
    matches:
    - {name: set_reminder, confidence: 0.976}
    - {name: ask_user, confidence: 0.009}
    offered: [get_current_time, search_knowledge_base, ask_user, set_reminder, list_todos]
    question: null
    revision: 5fa844dc8056243e
POST /v1/route/batch:
  body:
    requests:
    - is the 3 pm room free tomorrow?
    - request: yes, book it
      history:
      - {role: user, content: 'is room 4 free at noon?'}
    top_k: 1
  answer:
    routes:
    - decision: select
      matches:
      - {name: check_room_availability, confidence: 0.901}
      offered: [get_current_time, search_knowledge_base, ask_user, check_room_availability]
      question: null
    - decision: select
      matches:
      - {name: book_room, confidence: 0.928}
      offered: [get_current_time, search_knowledge_base, ask_user, book_room, check_room_availability]
      question: null
    revision: 5fa844dc8056243e
GET /v1/skills:
  parameters: {search: reminder, limit: 2}
  answer:
    revision: 5fa844dc8056243e
    total: 1
    skills:
    - name: set_reminder
      description: Sends the user a notification at a chosen time, once or on a schedule.
      core: false
      tags: [general]
    close: []
GET /v1/skills/{name}:
  parameters: {name: set_reminder}
  answer:
    revision: 5fa844dc8056243e
    name: set_reminder
    full_name: skills/set_reminder
    published: false
    etag: 7c09673b2cf231be
    skill:
      name: set_reminder
      description: Sends the user a notification at a chosen time, once or on a schedule.
      input_schema:
        type: object
        properties:
          text: {type: string, description: What to remind the user of.}
          at: {type: string, format: date-time, description: When to send it.}
          repeat:
            type: string
            enum: [never, daily, weekly, monthly]
            description: How often it recurs.
        required: [text, at]
      tags: [general]
GET /v1/examples/{name}:
  parameters: {name: set_reminder, limit: 2}
  answer:
    revision: 5fa844dc8056243e
    total: 16
    examples:
    - id: 588f8b084c01c1f2
      request: remind me tomorrow at 9 to renew the domain
      history: []
      source: file
      place: examples.jsonl:26
      labelled_by: model
      author: null
    - id: aac44a264556936e
      request: ping me in 20 mins
      history: []
      source: file
      place: examples.jsonl:27
      labelled_by: model
      author: null
GET /v1/advice/{name}:
  parameters: {name: set_reminder}
  answer:
    revision: 5fa844dc8056243e
    neighbours:
    - name: send_email
      description: Sends a new email from the user's mailbox.
      core: false
      tags: [mail]
    - name: create_mail_rule
      description: Creates an inbox rule that files, flags, forwards or deletes matching mail as it arrives.
      core: false
      tags: [mail]
    findings: []
POST /v1/proposals:
  body: {name: set_reminder, kind: examples}
  answer:
    revision: 5fa844dc8056243e
    model: MODEL
    description: null
    examples: [buzz me before the stand-up, don't let me forget my keys]
PUT /v1/skills/{name}:
  parameters: {name: order_lunch}
  body:
    skill: {description: Orders lunch for a team from a nearby restaurant.}
    reason: Asked for by the office team
  answer:
    revision: a544d22d9aabaabc
    change: {id: 1, at: '2027-01-02T16:09:33.301897Z', author: admin, reason: Asked for by the office team, summary: added
        published/order_lunch, revision: a544d22d9aabaabc, fixed: 0, broken: 1}
POST /v1/previews:
  body:
    edit:
      action: publish
      name: water_plants
      skill: {description: Asks the gardener to water the plants on a floor.}
  answer:
    revision: a544d22d9aabaabc
    previewed_on: 1
    summary: added published/water_plants
    touched: 1
    diffs:
    - kind: skill
      name: published/water_plants
      verb: added
      fields:
      - {field: name, before: null, after: water_plants}
      - {field: description, before: null, after: Asks the gardener to water the plants on a floor.}
    effect:
      cases: 405
      left_out: 0
      accuracy_before: 0.864
      accuracy_after: 0.864
      failing: []
      fixed:
        total: 0
        cases: []
      broken:
        total: 0
        cases: []
      weakened:
        total: 0
        cases: []
    objections: []
POST /v1/changes:
  body:
    edit:
      action: publish
      name: water_plants
      skill: {description: Asks the gardener to water the plants on a floor.}
    previewed_on: 1
    reason: The plants are dying
  answer:
    revision: 7f76221cda7265d7
    change: {id: 2, at: '2027-01-02T16:09:36.647984Z', author: admin, reason: The plants are dying, summary: added published/water_plants,
      revision: 7f76221cda7265d7, fixed: 0, broken: 0}
DELETE /v1/skills/{name}:
  parameters: {name: water_plants, reason: They are plastic}
  answer:
    revision: a544d22d9aabaabc
    change: {id: 3, at: '2027-01-02T16:09:37.418359Z', author: admin, reason: They are plastic, summary: retired published/water_plants,
      revision: a544d22d9aabaabc, fixed: 0, broken: 0}
GET /v1/retired:
  answer:
    revision: a544d22d9aabaabc
    total: 1
    skills:
    - name: published/water_plants
      description: Asks the gardener to water the plants on a floor.
      core: false
      tags: []
GET /v1/changes:
  parameters: {limit: 2}
  answer:
    revision: a544d22d9aabaabc
    changes:
    - {id: 3, at: '2027-01-02T16:09:37.418359Z', author: admin, reason: They are plastic, summary: retired published/water_plants,
      revision: a544d22d9aabaabc, fixed: 0, broken: 0}
    - {id: 2, at: '2027-01-02T16:09:36.647984Z', author: admin, reason: The plants are dying, summary: added published/water_plants,
      revision: 7f76221cda7265d7, fixed: 0, broken: 0}
GET /v1/changes/{id}:
  parameters: {id: 1}
  answer:
    revision: a544d22d9aabaabc
    change: {id: 1, at: '2027-01-02T16:09:33.301897Z', author: admin, reason: Asked for by the office team, summary: added
        published/order_lunch, revision: a544d22d9aabaabc, fixed: 0, broken: 1}
    diffs:
    - kind: skill
      name: published/order_lunch
      verb: added
      fields:
      - {field: name, before: null, after: order_lunch}
      - {field: description, before: null, after: Orders lunch for a team from a nearby restaurant.}
    effect:
      cases: 405
      left_out: 0
      accuracy_before: 0.867
      accuracy_after: 0.864
      failing: []
      fixed:
        total: 0
        cases: []
      broken:
        total: 1
        cases:
        - first: order_lunch
          decision: select
          confidence: 0.882
          missing: []
          request: order lunch for 14 for Thursday's workshop, 3 vegetarian
          history: []
          expected: [order_catering]
          needs_all: false
          place: cases.jsonl:160
          before:
            first: order_catering
            decision: select
            confidence: 0.853
            missing: []
          how: wrong select
      weakened:
        total: 2
        cases:
        - first: get_cafeteria_menu
          decision: ask
          confidence: 0.783
          missing: []
          request: thanks. what's the canteen serving tomorrow
          history:
          - {role: user, content: is the VPN down}
          - {role: assistant, content: No outages are known at the moment.}
          expected: [get_cafeteria_menu]
          needs_all: false
          place: cases.jsonl:408
          before:
            first: get_cafeteria_menu
            decision: select
            confidence: 0.888
            missing: []
          how: not selected
        - first: get_cafeteria_menu
          decision: ask
          confidence: 0.457
          missing: []
          request: what's for lunch in the canteen today
          history: []
          expected: [get_cafeteria_menu]
          needs_all: false
          place: cases.jsonl:162
          before:
            first: get_cafeteria_menu
            decision: select
            confidence: 0.93
            missing: []
          how: not selected
POST /v1/changes/{id}/undo:
  parameters: {id: 3}
  answer:
    revision: 7f76221cda7265d7
    change: {id: 4, at: '2027-01-02T16:09:38.238412Z', author: admin, reason: Undo change 3, summary: restored published/water_plants,
      revision: 7f76221cda7265d7, fixed: 0, broken: 0}
POST /v1/rollback:
  body: {to: 0, reason: Start again}
  answer:
    revision: 5fa844dc8056243e
    change: {id: 5, at: '2027-01-02T16:09:38.307803Z', author: admin, reason: Start again, summary: 'removed published/order_lunch,
        published/water_plants', revision: 5fa844dc8056243e, fixed: null, broken: null}
POST /v1/feedback:
  body: {request: nudge me about the invoice after lunch, expected: set_reminder}
  answer:
    revision: 5fa844dc8056243e
    feedback:
      id: 1
      at: '2027-01-02T16:09:38.318684Z'
      author: route
      status: pending
      request: nudge me about the invoice after lunch
      history: []
      expected: skills/set_reminder
GET /v1/feedback:
  parameters: {status: pending}
  answer:
    revision: 5fa844dc8056243e
    feedback:
    - id: 1
      at: '2027-01-02T16:09:38.318684Z'
      author: route
      status: pending
      request: nudge me about the invoice after lunch
      history: []
      expected: skills/set_reminder
GET /v1/feedback/groups:
  answer:
    revision: 5fa844dc8056243e
    total: 1
    groups:
    - request: nudge me about the invoice after lunch
      history: []
      at: '2027-01-02T16:09:38.318684Z'
      opinions:
      - expected: skills/set_reminder
        feedback: [1]
        authors: [route]
        obstacle: null
      learnt_as: null
POST /v1/feedback/{id}/dismiss:
  parameters: {id: 1}
  answer:
    revision: 5fa844dc8056243e
    feedback:
      id: 1
      at: '2027-01-02T16:09:38.318684Z'
      author: route
      status: dismissed
      request: nudge me about the invoice after lunch
      history: []
      expected: skills/set_reminder
POST /v1/feedback/dismiss:
  body:
    feedback: [1]
  answer:
    revision: 5fa844dc8056243e
    feedback:
    - id: 1
      at: '2027-01-02T16:09:38.318684Z'
      author: route
      status: dismissed
      request: nudge me about the invoice after lunch
      history: []
      expected: skills/set_reminder
POST /v1/feedback/{id}/accept:
  parameters: {id: 1}
  answer:
    revision: 97d8f42d66d8373b
    change: {id: 6, at: '2027-01-02T16:09:41.945884Z', author: admin, reason: Feedback from route, summary: added the
        example from feedback 1, revision: 97d8f42d66d8373b, fixed: 0, broken: 0}
GET /v1/recorded:
  parameters: {limit: 1}
  answer:
    revision: 97d8f42d66d8373b
    total: 3
    requests:
    - request: yes, book it
      matches:
      - {name: ask_user, confidence: 0.46}
      - {name: book_flight, confidence: 0.02}
GET /v1/analysis:
  answer:
    passed: true
    checks:
    - {name: catalogue, passed: true, message: The catalogue is complete.}
    - {name: overlay, passed: true, message: No overlay entry is stale.}
    cases: 405
    labels: {person: 0, model: 405, unstated: 0}
    metrics: {accuracy: 0.867, top1: 0.877, recall_at_k: 0.997, select_precision: 0.978, coverage: 0.556, none_recall: 0.933}
    revision: 97d8f42d66d8373b
    floor: 0.85
    misses: 54
GET /v1/analysis/skills:
  parameters: {limit: 1}
  answer:
    revision: 97d8f42d66d8373b
    total: 67
    skills:
    - name: search_issues
      description: Searches the engineering issue tracker by text, assignee, status or sprint.
      cases: 3
      lost: 2
      taken: 3
      loses_to:
      - {skill: unlock_account, misses: 1}
      - {skill: lookup_employee, misses: 1}
      takes_from:
      - {skill: create_issue, misses: 1}
      - {skill: search_chat, misses: 1}
GET /v1/analysis/skills/{name}:
  parameters: {name: set_reminder}
  answer:
    revision: 97d8f42d66d8373b
    skill:
      name: set_reminder
      description: Sends the user a notification at a chosen time, once or on a schedule.
      cases: 5
      lost: 1
      taken: 0
      loses_to:
      - {skill: ask_user, misses: 1}
      takes_from: []
GET /v1/analysis/pairs:
  parameters: {limit: 2}
  answer:
    revision: 97d8f42d66d8373b
    total: 41
    pairs:
    - {one: book_room, other: check_room_availability, one_loses: 2, other_loses: 0}
    - {one: accept_invitation, other: ask_user, one_loses: 1, other_loses: 0}
GET /v1/analysis/misses:
  parameters: {limit: 1}
  answer:
    revision: 97d8f42d66d8373b
    total: 54
    misses:
    - first: search_flights
      decision: select
      confidence: 0.887
      missing: []
      request: take the second one
      history:
      - {role: user, content: show flights to Rome on 9 June}
      - {role: assistant, content: 'There is a 07:40 at $210 and a 13:15 at $185.'}
      expected: [book_flight]
      needs_all: false
      place: cases.jsonl:399
GET /v1/evaluations/latest:
  answer:
    revision: 97d8f42d66d8373b
    evaluation:
      passed: true
      checks:
      - {name: catalogue, passed: true, message: The catalogue is complete.}
      - {name: overlay, passed: true, message: No overlay entry is stale.}
      cases: 405
      labels: {person: 0, model: 405, unstated: 0}
      metrics: {accuracy: 0.867, top1: 0.877, recall_at_k: 0.997, select_precision: 0.978, coverage: 0.556, none_recall: 0.933}
      at: '2027-01-02T16:09:41.948607Z'
      revision: 97d8f42d66d8373b
      failures:
      - first: set_working_hours
        decision: ask
        confidence: 0.559
        missing: []
        request: create a weekly 1:1 with my manager, mondays 9:30
        history: []
        expected: [schedule_meeting]
        needs_all: false
        place: cases.jsonl:6
      - first: block_focus_time
        decision: ask
        confidence: 0.361
        missing: []
        request: push tomorrows standup back half an hour
        history: []
        expected: [reschedule_meeting]
        needs_all: false
        place: cases.jsonl:8
POST /v1/evaluations:
  body:
    cases:
    - request: ping me at five about the parcel
      expected: [set_reminder]
  answer:
    revision: 97d8f42d66d8373b
    evaluation:
      passed: false
      checks:
      - {name: catalogue, passed: true, message: The catalogue is complete.}
      - {name: overlay, passed: true, message: No overlay entry is stale.}
      cases: 1
      labels: {person: 0, model: 0, unstated: 1}
      metrics: {accuracy: 1.0, top1: 1.0, recall_at_k: 1.0, select_precision: 1.0, coverage: 1.0, none_recall: null}
      at: '2027-01-02T16:09:42.057863Z'
      revision: 97d8f42d66d8373b
      failures: []
GET /v1/status:
  answer:
    revision: 97d8f42d66d8373b
    change: 6
    skills: 135
    caller: route
    role: route
    admin: false
    chat_model: null
    activity: null
    recording: true
    cases: true
    problems: []
GET /healthz:
  answer: {revision: 97d8f42d66d8373b, status: ok}
GET /readyz:
  answer: {revision: 97d8f42d66d8373b, status: ok}
GET /metrics: {answer: '# HELP process_virtual_memory_bytes Virtual memory size in bytes.

    # TYPE process_virtual_memory_bytes gauge

    process_virtual_memory_bytes 2.488741888e+09'}
POST /v1/run:
  body:
    name: date_utils
    arguments: {operation: difference, date: '2028-03-01', until: '2028-04-01'}
  answer:
    status: success
    data: {date: '2028-03-01', weekday: Wednesday, iso_week: 9, days: 31}
    message: Done.
POST /v1/tasks:
  parameters: {idempotency-key: days-1}
  body:
    plan:
      steps:
      - id: days
        skill: date_utils
        arguments: {operation: difference, date: '2028-03-01'}
  answer:
    status: running
    task: TASK
    message: The task has not ended yet.
    data: {}
    skipped: []
GET /v1/tasks/{task}:
  parameters: {task: TASK}
  answer:
    status: need_user_input
    task: TASK
    message: Until which date should the days be counted?
    data: {}
    skipped: []
    question:
      id: QUESTION
      kind: input
      message: Until which date should the days be counted?
      step: days
      skill: skills/date_utils
      arguments: {operation: difference, date: '2028-03-01'}
POST /v1/replies:
  body:
    question: QUESTION
    action: run
    arguments: {until: '2028-04-01'}
  answer:
    status: running
    task: TASK
    message: The task has not ended yet.
    data: {}
    skipped: []
POST /v1/chat/completions:
  body:
    model: MODEL
    messages:
    - {role: user, content: 'will it rain in Oslo?'}
    tools:
    - type: function
      function:
        name: get_weather
        description: Gives the forecast for a city.
        parameters:
          type: object
          properties:
            city: {type: string}
  answer:
    object: chat.completion
    choices:
    - index: 0
      finish_reason: tool_calls
      message:
        role: assistant
        tool_calls:
        - id: call_1
          type: function
          function: {name: get_weather, arguments: '{"city": "Oslo"}'}
POST /v1/responses:
  body:
    model: MODEL
    input: will it rain in Oslo?
    tools:
    - type: function
      name: get_weather
      description: Gives the forecast for a city.
      parameters:
        type: object
        properties:
          city: {type: string}
  answer:
    id: resp_1
    object: response
    output:
    - {type: function_call, call_id: call_1, name: get_weather, arguments: '{"city": "Oslo"}'}
POST /v1/messages:
  body:
    model: MODEL
    messages:
    - {role: user, content: 'will it rain in Oslo?'}
    tools:
    - name: get_weather
      description: Gives the forecast for a city.
      input_schema:
        type: object
        properties:
          city: {type: string}
    max_tokens: 500
  answer:
    type: message
    role: assistant
    stop_reason: tool_use
    content:
    - type: tool_use
      id: toolu_1
      name: get_weather
      input: {city: Oslo}
POST /v1/messages/count_tokens:
  body:
    model: MODEL
    messages:
    - {role: user, content: 'will it rain in Oslo?'}
    tools:
    - name: get_weather
      description: Gives the forecast for a city.
      input_schema:
        type: object
        properties:
          city: {type: string}
  answer: {input_tokens: 400}
GET /v1/models:
  answer:
    object: list
    data:
    - {id: MODEL, object: model}
GET /v1/models/{model}:
  parameters: {model: MODEL}
  answer: {id: MODEL, object: model}
POST /v1/embeddings:
  body: {model: MODEL, input: rain, dimensions: 2}
  answer:
    object: list
    data:
    - object: embedding
      index: 0
      embedding: [0.6, -0.8]
GET /v1/responses/{rest}:
  parameters: {rest: resp_1}
  answer: {id: resp_1, object: response, status: completed}
POST /v1/responses/{rest}:
  parameters: {rest: resp_1/cancel}
  body: {}
  answer: {id: resp_1, object: response, status: cancelled}
DELETE /v1/responses/{rest}:
  parameters: {rest: resp_1}
  answer: {id: resp_1, deleted: true}
POST /v1/conversations:
  body:
    metadata: {topic: weather}
  answer: {id: conv_1, object: conversation}
GET /v1/conversations/{rest}:
  parameters: {rest: conv_1}
  answer: {id: conv_1, object: conversation}
POST /v1/conversations/{rest}:
  parameters: {rest: conv_1}
  body:
    metadata: {topic: travel}
  answer: {id: conv_1, object: conversation}
DELETE /v1/conversations/{rest}:
  parameters: {rest: conv_1}
  answer: {id: conv_1, deleted: true}
GET /v1/proxy:
  answer:
    revision: 97d8f42d66d8373b
    shadow: false
    requests: {whole: 3}
    tokens_saved: null
    calls: 0
    recall: null
    missed: {}
    searches: {}
