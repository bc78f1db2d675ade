- name: list_meetings
  description: Lists the events on the user's calendar for a day or a range of days, with times, places and attendees.
  input_schema:
    type: object
    properties:
      start_date: {type: string, format: date, description: First day to list.}
      end_date: {type: string, format: date, description: Last day. Defaults to the first.}
    required: [start_date]
  tags: [calendar]
  read_only: true
  idempotent: true

- name: schedule_meeting
  description: Creates a calendar event and sends invitations with a video link.
  constraints:
    - Does not reserve a room; use book_room.
  input_schema:
    type: object
    properties:
      title: {type: string, description: Subject of the meeting.}
      attendees: {type: array, items: {type: string, format: email}, description: Who to invite.}
      start: {type: string, format: date-time, description: Start time.}
      duration_minutes: {type: integer, default: 30, description: Length of the meeting.}
      repeat: {type: string, enum: [never, daily, weekly, monthly], description: How often it recurs.}
    required: [title, attendees, start]
  tags: [calendar]

- name: reschedule_meeting
  description: Moves an existing meeting to a new time and notifies the attendees.
  dependencies: [list_meetings]
  input_schema:
    type: object
    properties:
      event_id: {type: string, description: The meeting to move.}
      new_start: {type: string, format: date-time, description: The new start time.}
    required: [event_id, new_start]
  tags: [calendar]
  idempotent: true

- name: cancel_meeting
  description: Cancels a meeting that the user organized and removes it from every attendee's calendar.
  constraints:
    - Only the organizer can cancel. To skip someone else's meeting, use decline_invitation.
  dependencies: [list_meetings]
  input_schema:
    type: object
    properties:
      event_id: {type: string, description: The meeting to cancel.}
      note: {type: string, description: Message sent to the attendees.}
      whole_series: {type: boolean, description: Cancel every occurrence of a recurring meeting.}
    required: [event_id]
  tags: [calendar]
  idempotent: true

- name: decline_invitation
  description: Declines a meeting invitation from someone else. The meeting goes ahead without the user.
  input_schema:
    type: object
    properties:
      event_id: {type: string, description: The invitation to decline.}
      note: {type: string, description: Reason shown to the organizer.}
    required: [event_id]
  tags: [calendar]
  idempotent: true

- name: accept_invitation
  description: Accepts a meeting invitation, firmly or tentatively.
  input_schema:
    type: object
    properties:
      event_id: {type: string, description: The invitation to answer.}
      tentative: {type: boolean, description: Answer "maybe" rather than "yes".}
    required: [event_id]
  tags: [calendar]
  idempotent: true

- name: find_meeting_time
  description: Compares people's calendars and suggests slots when all of them are free.
  scenarios:
    - Several people must meet and no time has been agreed yet.
  constraints:
    - Checks people, not rooms.
  input_schema:
    type: object
    properties:
      attendees: {type: array, items: {type: string, format: email}, description: The people who must attend.}
      duration_minutes: {type: integer, default: 30, description: Length of the slot.}
      before: {type: string, format: date, description: Latest acceptable day.}
    required: [attendees]
  tags: [calendar]
  read_only: true
  idempotent: true

- name: block_focus_time
  description: Blocks time on the user's own calendar so that others cannot book it.
  scenarios:
    - The user wants uninterrupted time or has a personal appointment.
  input_schema:
    type: object
    properties:
      start: {type: string, format: date-time, description: Start of the block.}
      end: {type: string, format: date-time, description: End of the block.}
      label: {type: string, description: Title that others see.}
    required: [start, end]
  tags: [calendar]

- name: add_meeting_attendees
  description: Invites more people to an existing meeting.
  input_schema:
    type: object
    properties:
      event_id: {type: string, description: The meeting.}
      attendees: {type: array, items: {type: string, format: email}, description: Who to add.}
      optional: {type: boolean, description: Mark them as optional.}
    required: [event_id, attendees]
  tags: [calendar]
  idempotent: true

- name: get_meeting_recap
  description: Gets the recording, transcript and action items of a past video meeting.
  constraints:
    - Works only for meetings that were recorded.
  input_schema:
    type: object
    properties:
      meeting: {type: string, description: Title or ID of the meeting.}
      date: {type: string, format: date, description: Day it took place.}
    required: [meeting]
  tags: [calendar]
  read_only: true
  idempotent: true

- name: set_working_hours
  description: Sets the regular days and hours during which colleagues can book the user.
  input_schema:
    type: object
    properties:
      days: {type: array, items: {type: string}, description: "Working days, such as monday."}
      start_time: {type: string, description: "Start of the day, as HH:MM."}
      end_time: {type: string, description: "End of the day, as HH:MM."}
    required: [days, start_time, end_time]
  tags: [calendar]
  idempotent: true
