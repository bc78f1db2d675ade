- name: send_email
  description: Sends a new email from the user's mailbox.
  constraints:
    - Sends at once. Use draft_email if the user wants to read it first.
  input_schema:
    type: object
    properties:
      to: {type: array, items: {type: string, format: email}, description: Recipients.}
      subject: {type: string, description: Subject line.}
      body: {type: string, description: Message text.}
      cc: {type: array, items: {type: string, format: email}, description: Copied recipients.}
    required: [to, subject, body]
  tags: [mail]

- name: draft_email
  description: Writes an email and saves it in Drafts without sending it.
  input_schema:
    type: object
    properties:
      instructions: {type: string, description: What the email should say.}
      to: {type: array, items: {type: string, format: email}, description: "Recipients, if known."}
      tone: {type: string, enum: [formal, neutral, friendly], description: Tone of the message.}
    required: [instructions]
  tags: [mail]

- name: reply_to_email
  description: Replies to an email in its existing thread.
  dependencies: [search_email]
  input_schema:
    type: object
    properties:
      message_id: {type: string, description: The email to answer.}
      body: {type: string, description: Reply text.}
      reply_all: {type: boolean, description: Include everyone on the thread.}
    required: [message_id, body]
  tags: [mail]

- name: forward_email
  description: Forwards an email and its attachments to other people.
  dependencies: [search_email]
  input_schema:
    type: object
    properties:
      message_id: {type: string, description: The email to forward.}
      to: {type: array, items: {type: string, format: email}, description: New recipients.}
      note: {type: string, description: Text to put above the original.}
    required: [message_id, to]
  tags: [mail]

- name: search_email
  description: Finds emails in the user's mailbox by sender, words, date or attachment.
  input_schema:
    type: object
    properties:
      query: {type: string, description: Words to look for.}
      sender: {type: string, description: Sender's address or domain.}
      after: {type: string, format: date, description: Only mail received after this day.}
      unread_only: {type: boolean, description: Leave out mail that was read.}
  tags: [mail]
  read_only: true
  idempotent: true

- name: summarize_email_thread
  description: "Summarizes a long email thread: what was decided, what is open and who owes what."
  input_schema:
    type: object
    properties:
      thread_id: {type: string, description: The thread to summarize.}
    required: [thread_id]
  tags: [mail]
  read_only: true
  idempotent: true

- name: set_auto_reply
  description: Turns the out-of-office automatic email reply on or off.
  scenarios:
    - Before a vacation or a business trip, and again on return.
  constraints:
    - Does not book leave; use request_time_off.
  input_schema:
    type: object
    properties:
      enabled: {type: boolean, description: Whether to send automatic replies.}
      message: {type: string, description: Text of the reply.}
      until: {type: string, format: date, description: Last day away.}
    required: [enabled]
  tags: [mail]
  idempotent: true

- name: create_mail_rule
  description: Creates an inbox rule that files, flags, forwards or deletes matching mail as it arrives.
  input_schema:
    type: object
    properties:
      condition: {type: string, description: "Which mail to match, such as from:alerts@example.com."}
      action: {type: string, enum: [move, flag, forward, delete], description: What to do with it.}
      target: {type: string, description: "Folder or address, for move and forward."}
    required: [condition, action]
  tags: [mail]

- name: unsubscribe_from_list
  description: Unsubscribes the user from a newsletter or mailing list.
  input_schema:
    type: object
    properties:
      list: {type: string, description: Name or address of the list.}
    required: [list]
  tags: [mail]
  idempotent: true

- name: release_quarantined_email
  description: Releases a legitimate email that the spam filter held back.
  constraints:
    - Messages that contain malware cannot be released.
  input_schema:
    type: object
    properties:
      sender: {type: string, description: Sender of the held message.}
      always_allow: {type: boolean, description: Let this sender through in future.}
    required: [sender]
  tags: [mail]
  idempotent: true
