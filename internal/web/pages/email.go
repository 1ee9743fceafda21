package pages

func (s *site) emailPages() map[string]page { return nil }

var emailNotices = map[string]string{}
