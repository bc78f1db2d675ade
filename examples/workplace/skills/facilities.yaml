- name: check_room_availability
  description: Shows which meeting rooms are free at a given time, with their size and equipment.
  scenarios:
    - The user wants to see the choices before picking a room.
  constraints:
    - Does not reserve anything; use book_room.
  input_schema:
    type: object
    properties:
      start: {type: string, format: date-time, description: Start of the slot.}
      duration_minutes: {type: integer, default: 30, description: Length of the slot.}
      room: {type: string, description: Check one room only.}
      capacity: {type: integer, description: Fewest seats needed.}
    required: [start]
  tags: [facilities]
  read_only: true
  idempotent: true

- name: book_room
  description: Reserves a meeting room for a time slot.
  dependencies: [check_room_availability]
  input_schema:
    type: object
    properties:
      room: {type: string, description: Room name or number.}
      start: {type: string, format: date-time, description: Start of the booking.}
      duration_minutes: {type: integer, description: Length of the booking.}
      event_id: {type: string, description: Calendar event to attach the room to.}
    required: [room, start, duration_minutes]
  tags: [facilities]

- name: release_room
  description: Gives up a meeting room booking. The meeting itself stays on the calendar.
  input_schema:
    type: object
    properties:
      room: {type: string, description: Room name or number.}
      start: {type: string, format: date-time, description: Start of the booking.}
    required: [room, start]
  tags: [facilities]
  idempotent: true

- name: book_desk
  description: Reserves a hot desk for a day.
  input_schema:
    type: object
    properties:
      date: {type: string, format: date, description: Day in the office.}
      office: {type: string, description: Defaults to the user's office.}
      preference: {type: string, description: "For example standing, quiet or near a team."}
    required: [date]
  tags: [facilities]

- name: reserve_parking
  description: Reserves a space in the office car park.
  input_schema:
    type: object
    properties:
      date: {type: string, format: date, description: Day needed.}
      license_plate: {type: string, description: The vehicle's plate.}
      ev_charger: {type: boolean, description: Needs a charging point.}
    required: [date, license_plate]
  tags: [facilities]

- name: register_visitor
  description: Registers a guest with reception so that a visitor pass is ready when they arrive.
  input_schema:
    type: object
    properties:
      visitor_name: {type: string, description: Name as on their ID.}
      arrival: {type: string, format: date-time, description: Expected arrival.}
      company: {type: string, description: Where they work.}
    required: [visitor_name, arrival]
  tags: [facilities]

- name: report_facility_issue
  description: Reports a building problem such as heating, lighting, plumbing, cleaning or broken furniture.
  input_schema:
    type: object
    properties:
      location: {type: string, description: "Building, floor and area."}
      description: {type: string, description: What is wrong.}
      safety_hazard: {type: boolean, description: Whether someone could get hurt.}
    required: [location, description]
  tags: [facilities]

- name: replace_badge
  description: Deactivates a lost or faulty office badge and issues a new one.
  input_schema:
    type: object
    properties:
      reason: {type: string, enum: [lost, stolen, damaged, not_working], description: Why it needs replacing.}
      pickup_office: {type: string, description: Where to collect it.}
    required: [reason]
  tags: [facilities]

- name: order_catering
  description: Orders food and drinks for a meeting or an office event.
  constraints:
    - Needs one working day of notice.
  input_schema:
    type: object
    properties:
      deliver_at: {type: string, format: date-time, description: Delivery time.}
      location: {type: string, description: Room or area.}
      headcount: {type: integer, description: Number of people.}
      dietary_needs: {type: array, items: {type: string}, description: For example vegan or gluten-free.}
    required: [deliver_at, location, headcount]
  tags: [facilities]

- name: get_cafeteria_menu
  description: Cafeteria menu by day, with allergens.
  input_schema:
    type: object
    properties:
      date: {type: string, format: date, description: Defaults to today.}
      office: {type: string, description: Defaults to the user's office.}
  tags: [facilities]
  read_only: true
  idempotent: true
