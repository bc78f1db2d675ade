- name: reset_password
  description: Sends a link for choosing a new single sign-on password.
  scenarios:
    - The password is forgotten, expired or may have leaked.
  constraints:
    - If the user knows the password but the account is locked, use unlock_account.
  input_schema:
    type: object
    properties:
      username: {type: string, description: The account.}
      send_to: {type: string, enum: [sms, recovery_email], description: Where to send the link.}
    required: [username]
  tags: [it]

- name: unlock_account
  description: Unlocks an account that was locked after too many failed sign-ins. The password stays the same.
  input_schema:
    type: object
    properties:
      username: {type: string, description: The account.}
    required: [username]
  tags: [it]
  idempotent: true

- name: reset_mfa
  description: Clears the user's two-factor devices so that a new one can be enrolled.
  scenarios:
    - The device that generates sign-in codes was replaced, lost or reset.
  input_schema:
    type: object
    properties:
      username: {type: string, description: The account.}
      method: {type: string, enum: [authenticator, security_key, sms], description: The factor to set up next.}
    required: [username]
  tags: [it]

- name: create_it_ticket
  description: Opens a helpdesk ticket for a problem with a computer, printer, network or application.
  constraints:
    - Not for bugs in our own product (create_issue) or building faults (report_facility_issue).
  input_schema:
    type: object
    properties:
      summary: {type: string, description: What is wrong.}
      urgency: {type: string, enum: [low, normal, high], description: How much it blocks work.}
      asset_tag: {type: string, description: Tag of the affected device.}
    required: [summary]
  tags: [it]

- name: get_it_ticket_status
  description: Shows the status, assignee and latest note of the user's helpdesk tickets.
  input_schema:
    type: object
    properties:
      ticket_id: {type: string, description: One ticket. Leave out for all open ones.}
  tags: [it]
  read_only: true
  idempotent: true

- name: request_software
  description: Requests a license for an application and installs it on the user's computer once approved.
  input_schema:
    type: object
    properties:
      application: {type: string, description: Name of the application.}
      justification: {type: string, description: Why it is needed.}
    required: [application, justification]
  tags: [it]

- name: request_hardware
  description: Orders a laptop, monitor, phone or accessory from the IT catalogue.
  input_schema:
    type: object
    properties:
      item: {type: string, enum: [laptop, monitor, phone, headset, keyboard, mouse, dock, charger], description: What to order.}
      deliver_to: {type: string, enum: [office, home], description: Where to send it.}
      justification: {type: string, description: Why it is needed.}
    required: [item]
  tags: [it]

- name: request_system_access
  description: Requests a role in an internal system, such as the data warehouse, cloud console or CRM.
  constraints:
    - For a single file, use request_document_access.
  input_schema:
    type: object
    properties:
      system: {type: string, description: The system.}
      role: {type: string, description: Role or permission level.}
      justification: {type: string, description: Shown to the system's owner.}
    required: [system, role, justification]
  tags: [it]

- name: report_phishing
  description: Reports a suspicious email or text message to the security team.
  input_schema:
    type: object
    properties:
      message: {type: string, description: ID or description of the message.}
      interacted: {type: boolean, description: "Whether the user clicked a link, opened an attachment or entered details."}
    required: [message]
  tags: [it]
  idempotent: true

- name: report_lost_device
  description: Reports a lost or stolen work laptop or phone, then locks or wipes it remotely.
  constraints:
    - A wipe cannot be undone.
  input_schema:
    type: object
    properties:
      device: {type: string, enum: [laptop, phone, tablet], description: What went missing.}
      last_seen: {type: string, description: Where and when it was last seen.}
      wipe: {type: boolean, description: Erase the device rather than lock it.}
    required: [device]
  tags: [it]

- name: check_service_status
  description: Shows known outages and planned maintenance for workplace systems such as email, VPN and video calls.
  input_schema:
    type: object
    properties:
      service: {type: string, description: One system. Leave out for all.}
  tags: [it]
  read_only: true
  idempotent: true

- name: create_guest_wifi
  description: Creates a temporary Wi-Fi login for a guest.
  input_schema:
    type: object
    properties:
      guest_email: {type: string, format: email, description: Who it is for.}
      days: {type: integer, default: 1, description: How long it lasts.}
    required: [guest_email]
  tags: [it]
