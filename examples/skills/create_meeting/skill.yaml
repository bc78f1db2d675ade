name: create_meeting
version: 1.0.0
description: Book a meeting in the calendar. A time that is taken is refused.
examples: [book a design review tomorrow at 10, put a call with Ana in my calendar, 帮我订明天上午十点的会议]
tags: [calendar]
inputs:
  - {name: title, type: string, required: true, minLength: 1, description: What it is about.}
  - {name: date, type: string, required: true, format: date, description: The day.}
  - {name: start, type: string, required: true, description: "As HH:MM."}
  - {name: minutes, type: integer, default: 60, minimum: 1, maximum: 1439, description: Its length.}
  - {name: attendees, type: array, items: string, description: Their names.}
outputs:
  type: object
  required: [id, title, date, start, end, attendees]
  properties:
    id: {type: string}
    title: {type: string}
    date: {type: string, format: date}
    start: {type: string}
    end: {type: string}
    attendees: {type: array, items: {type: string}}
