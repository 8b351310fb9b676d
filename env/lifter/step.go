package lifter

import (
	"slices"

	"github.com/dashgym/dashgym/env/feature"
)

// Step plays one command, unless the game is over.
func (m *Mine) Step(command Command) {
	m.history.mark(m)
	if m.Outcome != Playing {
		return
	}
	if m.Rerouted = false; command == Abort {
		m.Outcome = Aborted
		return
	}
	m.Turn++
	if command < Wait {
		m.move(command)
	} else if command == Shave && m.Razors > 0 {
		m.shave()
	}
	if m.Outcome == Won {
		return
	}
	crushed := m.update()
	if m.Wet++; m.Robot >= (m.Water+1)*m.Stride {
		m.Wet = 0
	}
	if m.Flooding > 0 && m.Turn%m.Flooding == 0 {
		m.Water, m.Rerouted = m.Water+1, true
	}
	if crushed || m.Wet > m.Waterproof {
		m.Outcome = Dead
	} else if m.Turn == m.Width*m.Height {
		m.Outcome = Aborted
	}
}

// CanMove reports whether one of the four moves would get the robot anywhere from a place.
func (m *Mine) CanMove(from int, move Command) bool {
	to := from + m.Offset(move)
	return m.Cells[to].Walkable() || move <= Right && m.Cells[to].IsRock() && m.Cells[2*to-from] == Empty
}

func (m *Mine) move(move Command) {
	if !m.CanMove(m.Robot, move) {
		return
	}
	from, to := m.Robot, m.Robot+m.Offset(move)
	switch cell := m.Cells[to]; cell {
	case Lambda:
		m.Collected++
	case Razor:
		m.Razors++
	case Rock, HigherRock:
		m.set(2*to-from, cell)
	case Trampoline:
		to, m.Rerouted = m.Landing(to), true
		for _, jump := range m.Jumps {
			if jump.To == to {
				m.set(jump.From, Empty)
			}
		}
	case OpenLift:
		m.Robot, m.Outcome = to, Won
		m.set(from, Empty)
		return
	default:
	}
	m.Robot = to
	m.set(to, Robot)
	m.set(from, Empty)
}

func (l *Layout) around() [8]int {
	s := l.Stride
	return [8]int{-s - 1, -s, -s + 1, -1, 1, s - 1, s, s + 1}
}

// CanShave reports whether shaving would cut anything.
func (m *Mine) CanShave() bool {
	around := m.around()
	return m.Razors > 0 && slices.ContainsFunc(around[:], func(offset int) bool { return m.Cells[m.Robot+offset] == Beard })
}

func (m *Mine) shave() {
	m.Razors, m.Rerouted = m.Razors-1, true
	for _, offset := range m.around() {
		if m.Cells[m.Robot+offset] == Beard {
			m.set(m.Robot+offset, Empty)
		}
	}
}

// set changes a cell, and wakes whatever that may let move.
func (m *Mine) set(at int, cell Cell) {
	old := m.Cells[at]
	m.history.note(at, old)
	m.Cells[at], m.Obstacles = cell, m.Obstacles^obstacleHash(at, old)^obstacleHash(at, cell)
	m.Beards += feature.Bit(cell == Beard) - feature.Bit(old == Beard)
	above := at + m.Stride
	switch cell {
	case Empty:
		for _, place := range [...]int{at - 1, at + 1, above - 1, above, above + 1} {
			m.wake(place)
		}
		if m.Growth > 0 {
			for _, offset := range m.around() {
				if m.Cells[at+offset] == Beard {
					m.sprouts = append(m.sprouts, int32(at+offset))
				}
			}
		}
	case Rock, HigherRock, Lambda:
		m.wake(at)
		m.wake(above)
		under := m.Cells[at-m.Stride]
		m.Rerouted = m.Rerouted || under >= Rock && under != Robot || old != Empty
	case Beard:
		m.sprouts, m.Rerouted = append(m.sprouts, int32(at)), true
	default:
	}
}

func (m *Mine) wake(at int) {
	if m.Cells[at].IsRock() {
		m.loose = append(m.loose, int32(at))
	}
}

func obstacleHash(at int, cell Cell) uint64 {
	if cell < Trampoline || cell > Beard {
		return 0
	}
	h := uint64(at<<4|int(cell)) * 0x9e3779b97f4a7c15
	return (h ^ h>>29) * 0xbf58476d1ce4e5b9
}

// destination returns where the rock at a place moves to, or 0.
func (m *Mine) destination(at int) int {
	below := at - m.Stride
	switch under := m.Cells[below]; {
	case under == Empty:
		return below
	case (under.IsRock() || under == Lambda) && m.Cells[at+1] == Empty && m.Cells[below+1] == Empty:
		return below + 1
	case under.IsRock() && m.Cells[at-1] == Empty && m.Cells[below-1] == Empty:
		return below - 1
	}
	return 0
}

// update reads only the grid as it was, and writes afterwards in the order of the sources, so that the later one stands.
func (m *Mine) update() (crushed bool) {
	growing := m.Growth > 0 && len(m.sprouts) > 0 && m.Turn%m.Growth == 0
	if growing {
		m.loose, m.sprouts = append(m.loose, m.sprouts...), m.sprouts[:0]
	}
	if len(m.loose) > 1 {
		slices.Sort(m.loose)
		m.loose = slices.Compact(m.loose)
	}
	writes := m.writes[:0]
	for _, source := range m.loose {
		at := int(source)
		cell := m.Cells[at]
		if cell == Beard && growing {
			for _, offset := range m.around() {
				if m.Cells[at+offset] == Empty {
					writes = append(writes, write{int32(at + offset), Beard})
				}
			}
		}
		if !cell.IsRock() {
			continue
		}
		if to := m.destination(at); to != 0 {
			under := m.Cells[to-m.Stride]
			if crushed = crushed || under == Robot; cell == HigherRock && under != Empty {
				cell, m.Opened = Lambda, m.Opened+1
			}
			writes = append(writes, write{source, Empty}, write{int32(to), cell})
		}
	}
	m.loose, m.writes = m.loose[:0], writes
	for _, w := range writes {
		m.set(int(w.at), w.cell)
	}
	if m.Collected == m.Total && m.Cells[m.Lift] == ClosedLift {
		m.set(m.Lift, OpenLift)
	}
	return crushed
}
