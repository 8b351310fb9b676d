package ltg

// A machine evaluates one move or one zombie. Its methods return false for an error.
type machine struct {
	me, foe      *Side
	sign         int // -1 in a zombie
	applications int
}

func (m *machine) play(move Move) (ok bool) {
	var result Value
	if f, x := m.me.Field[move.Slot], (Value{card: move.Card}); m.me.alive(int(move.Slot)) {
		if move.Left {
			f, x = x, f
		}
		result, ok = m.apply(f, x)
	}
	if !ok {
		result = Value{}
	}
	m.me.Field[move.Slot] = result
	return ok
}

func (m *machine) apply(f, x Value) (Value, bool) {
	m.applications++
	if _, isNumber := f.Number(); isNumber || m.applications > maxApplications {
		return Value{}, false
	}
	if f.count+1 < arities[f.card] {
		return f.with(x), true
	}
	switch f.card {
	case I:
		return x, true
	case K:
		return f.arguments[0], true
	case Put:
		return Value{}, true
	case S:
		h, ok := m.apply(f.arguments[0], x)
		if !ok {
			return h, false
		}
		y, ok := m.apply(f.arguments[1], x)
		if !ok {
			return y, false
		}
		return m.apply(h, y)
	case Succ:
		n, ok := x.Number()
		return numberValue(n + 1), ok
	case Dbl:
		n, ok := x.Number()
		return numberValue(2 * n), ok
	case Attack, Help:
		return Value{}, m.transfer(f.card, f.arguments[0], f.arguments[1], x)
	case Zombie:
		return Value{}, m.plant(f.arguments[0], x)
	default:
		return m.onSlot(f.card, x)
	}
}

// onSlot runs the cards whose one argument is an index.
func (m *machine) onSlot(card Card, x Value) (Value, bool) {
	i, ok := x.index()
	switch {
	case !ok:
	case card == Get:
		return m.me.Field[i], m.me.alive(i)
	case card == Copy:
		return m.foe.Field[i], true
	case card == Inc:
		m.adjust(m.me, i, 1)
	case card == Dec:
		m.adjust(m.foe, lastSlot-i, -1)
	case !m.me.alive(i): // revive
		m.me.setVitality(i, 1)
	}
	return Value{}, ok
}

func (m *machine) adjust(side *Side, slot, change int) {
	if side.alive(slot) {
		side.setVitality(slot, max(0, min(int(side.Vitality[slot])+m.sign*change, maxNumber)))
	}
}

func (m *machine) transfer(card Card, payer, target, amount Value) bool {
	i, isIndex := payer.index()
	n, isNumber := amount.Number()
	if !isIndex || !isNumber || n > int(m.me.Vitality[i]) {
		return false
	}
	m.me.setVitality(i, int(m.me.Vitality[i])-n)
	j, ok := target.index()
	if ok && card == Attack {
		m.adjust(m.foe, lastSlot-j, -(n * 9 / 10))
	} else if ok {
		m.adjust(m.me, j, n*11/10)
	}
	return ok
}

func (m *machine) plant(target, payload Value) bool {
	i, ok := target.index()
	if !ok || m.foe.alive(lastSlot-i) {
		return false
	}
	m.foe.Field[lastSlot-i] = payload
	m.foe.setVitality(lastSlot-i, -1)
	return true
}
