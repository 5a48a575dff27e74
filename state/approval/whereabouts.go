package approval

import "slices"

// Whereabouts says where a pending request can be answered. It names channels.
type Whereabouts struct {
	// AtDesk means that it is held back from every channel while the person is at the desk.
	AtDesk   bool     `json:"at_desk,omitzero"`
	ShownIn  []string `json:"shown_in,omitempty"`
	BoundFor []string `json:"bound_for,omitempty"`
}

// Whereabouts leaves out the channels that waiting will not mend.
func (a *Audience) Whereabouts(r *Request, heldAtDesk bool) *Whereabouts {
	where := &Whereabouts{AtDesk: heldAtDesk && !r.Shown()}
	for _, to := range a.Recipients(r) {
		list := &where.BoundFor
		if r.PostedTo(to) || a.Channel(to.Channel).Console && r.Number != 0 {
			list = &where.ShownIn
		}
		if !a.trouble(r, to).Lasting && !slices.Contains(*list, to.Channel) {
			*list = append(*list, to.Channel)
		}
	}
	return where
}
