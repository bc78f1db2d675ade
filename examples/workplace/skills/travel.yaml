- name: request_travel_approval
  description: Asks the user's manager to approve a business trip and its estimated cost.
  scenarios:
    - Before booking any trip that involves a flight or an overnight stay.
  input_schema:
    type: object
    properties:
      destination: {type: string, description: City and country.}
      start_date: {type: string, format: date, description: First day of the trip.}
      end_date: {type: string, format: date, description: Last day of the trip.}
      purpose: {type: string, description: Business reason.}
      estimated_cost: {type: number, description: Estimated total in USD.}
    required: [destination, start_date, end_date, purpose]
  tags: [travel]

- name: search_flights
  description: Finds flights and fares within the travel policy. Books nothing.
  input_schema:
    type: object
    properties:
      origin: {type: string, description: City or airport code.}
      destination: {type: string, description: City or airport code.}
      depart_date: {type: string, format: date, description: Outbound day.}
      return_date: {type: string, format: date, description: Leave out for one way.}
    required: [origin, destination, depart_date]
  tags: [travel]
  read_only: true
  idempotent: true

- name: book_flight
  description: Buys a ticket for a chosen flight and charges it to the company travel account.
  dependencies: [search_flights]
  input_schema:
    type: object
    properties:
      offer_id: {type: string, description: An offer from search_flights.}
      seat: {type: string, enum: [aisle, window, any], description: Seat preference.}
    required: [offer_id]
  tags: [travel]

- name: change_flight
  description: Moves a booked flight to another date or time and shows any fee.
  dependencies: [get_itinerary]
  input_schema:
    type: object
    properties:
      booking_reference: {type: string, description: The airline's confirmation code.}
      new_departure: {type: string, format: date-time, description: Preferred new departure.}
    required: [booking_reference, new_departure]
  tags: [travel]

- name: search_hotels
  description: Finds hotels near a place, with company rates and availability.
  input_schema:
    type: object
    properties:
      location: {type: string, description: "City, address or landmark."}
      check_in: {type: string, format: date, description: Arrival day.}
      check_out: {type: string, format: date, description: Departure day.}
      max_rate: {type: number, description: Highest price per night.}
    required: [location, check_in, check_out]
  tags: [travel]
  read_only: true
  idempotent: true

- name: book_hotel
  description: Reserves a room at a chosen hotel.
  dependencies: [search_hotels]
  input_schema:
    type: object
    properties:
      offer_id: {type: string, description: An offer from search_hotels.}
      requests: {type: string, description: "Special requests, such as late arrival."}
    required: [offer_id]
  tags: [travel]

- name: cancel_travel_booking
  description: Cancels a flight or hotel booking and reports any refund.
  input_schema:
    type: object
    properties:
      booking_reference: {type: string, description: Confirmation code.}
      reason: {type: string, description: Why it is no longer needed.}
    required: [booking_reference]
  tags: [travel]
  idempotent: true

- name: get_itinerary
  description: Shows the user's booked trips, with flight times, hotels and confirmation codes.
  input_schema:
    type: object
    properties:
      trip: {type: string, description: Destination or trip ID. Defaults to the next trip.}
  tags: [travel]
  read_only: true
  idempotent: true

- name: check_visa_requirements
  description: Checks which visa or entry documents a traveler needs for a business visit.
  constraints:
    - Guidance only; it does not apply for the visa.
  input_schema:
    type: object
    properties:
      nationality: {type: string, description: Country that issued the passport.}
      destination: {type: string, description: Country to visit.}
      days: {type: integer, description: Length of the stay.}
    required: [nationality, destination]
  tags: [travel]
  read_only: true
  idempotent: true

- name: get_per_diem
  description: Gives the daily meal allowance and the nightly hotel cap for a city.
  input_schema:
    type: object
    properties:
      city: {type: string, description: Destination city.}
    required: [city]
  tags: [travel]
  read_only: true
  idempotent: true
