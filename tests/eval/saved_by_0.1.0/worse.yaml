play_music: {aliases: []}
send_email: {aliases: [tune_in]}
