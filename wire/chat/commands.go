package chat

// Command is something that a person can type in any chat.
type Command struct {
	Name string
	// Menu describes it in the service's menu of commands. Without it, the menu leaves the command out.
	Menu string
}

// Commands lists them all. Package channel gives each its meaning.
func Commands() []Command {
	return []Command{
		{"pending", "Show the open questions again"},
		{"status", "What your agents are doing"},
		{"stop", "Stop a working agent, or with all, every one"},
		{"diff", "What an agent has changed"},
		{"grants", "List and revoke what you have allowed"},
		{"here", "Keep coding agents' prompts at the desk"},
		{"away", "Send coding agents' prompts to this chat"},
		{"help", "How to answer"},
		{Name: "pair"},
		{Name: "respond"},
	}
}
