package ltg

// frail is the vitality up to which dec is worth a try.
const frail = 4

// firebreaks are payers that are quick to name, and that leave a gap where a sweep stops.
var firebreaks = []int{32, 16, 64, 8, 128, 4}

// macros are the network's actions in version 1, unless the setting actions is raw. Each is one step of a plan.
var macros = [...]struct {
	name  string
	order func(w *Workshop) Order
}{
	{"wait", func(w *Workshop) Order { return w.Wait }},
	{"set 8192", func(w *Workshop) Order { return w.Set(8192) }},
	{"set 255", func(w *Workshop) Order { return w.Set(lastSlot) }},

	{"attack the highest", func(w *Workshop) Order { return w.Attack(w.Foe.Highest(1, 2*startVitality)) }},
	{"attack the highest, leaving a gap", func(w *Workshop) Order { return w.Attack(w.Foe.Highest(1, 2*startVitality), firebreaks...) }},
	{"attack the lowest", func(w *Workshop) Order { return w.Attack(w.Foe.Lowest(1, maxNumber)) }},
	{"attack the busiest", func(w *Workshop) Order { slot, _ := w.Foe.busiest(true); return w.Attack(slot) }},
	{"dec the highest frail", func(w *Workshop) Order { return w.Dec(w.Foe.Highest(1, frail)) }},
	{"dec the lowest frail", func(w *Workshop) Order { return w.Dec(w.Foe.Lowest(1, frail)) }},
	{"dec loop", func(w *Workshop) Order { return w.DecFrom(w.Foe.Highest(1, 1)) }},

	{"help 255", func(w *Workshop) Order { return w.Help(lastSlot, firebreaks...) }},
	{"help the lowest weak", func(w *Workshop) Order { return w.Help(w.Me.Lowest(1, startVitality/4), firebreaks...) }},
	{"heal 255", func(w *Workshop) Order { return w.Heal(lastSlot) }},
	{"heal the lowest", func(w *Workshop) Order { return w.Heal(w.Me.Lowest(1000, maxNumber)) }},
	{"revive the lowest", func(w *Workshop) Order { return w.Revive(w.Me.Lowest(-1, 0)) }},
	{"revive the highest", func(w *Workshop) Order { return w.Revive(w.Me.Highest(-1, 0)) }},
	{"revive loop", func(w *Workshop) Order { return w.ReviveFrom(w.Me.Lowest(-1, 0)) }},

	{"sweep for the most", func(w *Workshop) Order { return w.BuildSweep(w.Foe.CommonAmount()) }},
	{"sweep for the lowest", func(w *Workshop) Order {
		return w.BuildSweep(Fitting(int(w.Foe.Vitality[max(0, w.Foe.Lowest(1, maxNumber))])))
	}},
	{"payload at the longest run", func(w *Workshop) Order { start, _ := w.Foe.BestStart(w.Amount); return w.BuildPayload(start) }},
	{"payload at the lowest", func(w *Workshop) Order { return w.BuildPayload(w.Foe.Lowest(max(1, w.Amount), maxNumber)) }},
	{"plant at the highest", func(w *Workshop) Order { return w.plantPayload(w.Foe.Highest(-1, 0)) }},
	{"plant at the busiest", func(w *Workshop) Order { slot, _ := w.Foe.busiest(false); return w.plantPayload(slot) }},
	{"erase the busiest", func(w *Workshop) Order { slot, _ := w.Foe.busiest(false); return w.Plant(slot, None) }},
}

func (w *Workshop) plantPayload(target int) Order {
	if w.Payload == None {
		return nil
	}
	return w.Plant(target, w.Payload)
}

// Macros names the macros of version 1, in the order of their action numbers.
func Macros() (names []string) {
	for _, macro := range macros {
		names = append(names, macro.name)
	}
	return names
}

// Macro returns the order that one of [Macros] stands for now, or nil if it cannot be done.
func (w *Workshop) Macro(number int) Order { return macros[number].order(w) }
