- name: send_direct_message
  description: Sends a private chat message to a colleague.
  input_schema:
    type: object
    properties:
      recipient: {type: string, description: The colleague's handle or email address.}
      text: {type: string, description: The message.}
    required: [recipient, text]
  tags: [chat]

- name: post_to_channel
  description: Posts a message in a team chat channel, where all its members see it.
  input_schema:
    type: object
    properties:
      channel: {type: string, description: Channel name.}
      text: {type: string, description: The message.}
      notify_all: {type: boolean, description: Alert every member.}
    required: [channel, text]
  tags: [chat]

- name: search_chat
  description: Searches chat history across channels and direct messages.
  input_schema:
    type: object
    properties:
      query: {type: string, description: Words to look for.}
      channel: {type: string, description: Limit the search to one channel.}
    required: [query]
  tags: [chat]
  read_only: true
  idempotent: true

- name: summarize_channel
  description: Catches the user up on a chat channel by summarizing its recent messages.
  scenarios:
    - The user returns from time away to a backlog of messages.
  input_schema:
    type: object
    properties:
      channel: {type: string, description: Channel name.}
      since: {type: string, format: date-time, description: Start of the period. Defaults to the last message read.}
    required: [channel]
  tags: [chat]
  read_only: true
  idempotent: true

- name: create_channel
  description: Creates a public or private chat channel.
  input_schema:
    type: object
    properties:
      name: {type: string, description: "Channel name, in lower case with hyphens."}
      private: {type: boolean, description: Joinable by invitation only.}
      members: {type: array, items: {type: string, format: email}, description: First members.}
    required: [name]
  tags: [chat]

- name: invite_to_channel
  description: Adds people to an existing chat channel.
  input_schema:
    type: object
    properties:
      channel: {type: string, description: Channel name.}
      members: {type: array, items: {type: string, format: email}, description: Who to add.}
    required: [channel, members]
  tags: [chat]
  idempotent: true

- name: set_chat_status
  description: Sets the status text and emoji shown beside the user's name in chat.
  input_schema:
    type: object
    properties:
      text: {type: string, description: Status text. Empty clears it.}
      emoji: {type: string, description: Emoji code.}
      until: {type: string, format: date-time, description: When to clear it.}
    required: [text]
  tags: [chat]
  idempotent: true

- name: pause_notifications
  description: Turns on do not disturb, silencing chat notifications for a while.
  constraints:
    - On-call pages still come through.
  input_schema:
    type: object
    properties:
      minutes: {type: integer, description: How long to stay silent.}
      channel: {type: string, description: Mute only this channel.}
    required: [minutes]
  tags: [chat]
  idempotent: true

- name: create_poll
  description: Starts a poll in a chat channel.
  input_schema:
    type: object
    properties:
      channel: {type: string, description: Where to post it.}
      question: {type: string, description: The question.}
      options: {type: array, items: {type: string}, description: Two to ten answers.}
      anonymous: {type: boolean, description: Hide who voted for what.}
    required: [channel, question, options]
  tags: [chat]
