package lifter

// A history is what it takes to undo turns. Its methods do nothing if there is none.
type history struct {
	marks   []mark
	cells   []write // as they were
	loose   []int32
	sprouts []int32 // of the turns that replaced the list; other turns only add to it
}

type mark struct {
	Status
	cells, loose, sprouts int // where this turn's begin
	sproutCount           int
}

// Remember lets the turns from now on be undone, at a cost in proportion to what they change.
// Earlier ones are forgotten.
func (m *Mine) Remember() {
	if m.history == nil {
		m.history = new(history)
	}
	h := m.history
	h.marks, h.cells, h.loose, h.sprouts = h.marks[:0], h.cells[:0], h.loose[:0], h.sprouts[:0]
}

func (h *history) mark(m *Mine) {
	if h == nil {
		return
	}
	h.marks = append(h.marks, mark{m.Status, len(h.cells), len(h.loose), len(h.sprouts), len(m.sprouts)})
	if h.loose = append(h.loose, m.loose...); m.Growth > 0 && (m.Turn+1)%m.Growth == 0 {
		h.sprouts = append(h.sprouts, m.sprouts...)
	}
}

func (h *history) note(at int, old Cell) {
	if h != nil {
		h.cells = append(h.cells, write{int32(at), old})
	}
}

// Undo takes back the last Step, and reports whether there was one to take back.
func (m *Mine) Undo() bool {
	h := m.history
	if h == nil || len(h.marks) == 0 {
		return false
	}
	last := h.marks[len(h.marks)-1]
	for i := len(h.cells) - 1; i >= last.cells; i-- {
		m.Cells[h.cells[i].at] = h.cells[i].cell
	}
	m.Status, m.loose = last.Status, append(m.loose[:0], h.loose[last.loose:]...)
	if len(h.sprouts) > last.sprouts {
		m.sprouts = append(m.sprouts[:0], h.sprouts[last.sprouts:]...)
	}
	m.sprouts = m.sprouts[:last.sproutCount]
	h.marks, h.cells, h.loose, h.sprouts = h.marks[:len(h.marks)-1], h.cells[:last.cells], h.loose[:last.loose], h.sprouts[:last.sprouts]
	return true
}
