request: If tomorrow morning is free, book an hour for a design review.
steps:
  - {id: busy, skill: get_today_meetings, arguments: {date: tomorrow}, retries: 2}
  - id: free
    skill: check_availability
    arguments: {start: "09:00", end: "12:00"}
    inputs: {meetings: busy.meetings}
  - id: book
    skill: create_meeting
    when: free.available
    arguments: {title: Design review}
    inputs: {date: busy.date, start: "free.slots[0].start"}
