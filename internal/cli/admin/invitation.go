package admin

// InvitationInWords says what became of an invitation, to follow the email that it is for.
func InvitationInWords(link string) string {
	switch link {
	case "queued":
		return "is invited. The mail is queued, and says when its link expires."
	case "queued_again":
		return "is invited again. The mail is queued, and the earlier link still works."
	case "just_queued":
		return "was invited in the last minute, so no second mail is queued."
	}
	return link
}
