package gym

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/dashgym/dashgym/env"
)

const (
	outcomeBytes = 9       // the reward and the status, with which a record starts
	maxNumbers   = 1 << 20 // in an observation
	maxFlat      = 4096    // numbers in a picture that is also offered as values
	maxTable     = 256     // numbers in a matrix that is taken for a table of values
)

// A layout says how an environment's records become the views of a game. worker.py sends the exported fields.
type layout struct {
	Actions []string `json:"actions"`
	Parts   []*part  `json:"parts"`

	spec                        env.Spec
	size                        int // of a record, in bytes
	discretes, values, pictures []*part
}

// A part is one array in an observation.
type part struct {
	Name    string  `json:"name"`
	Shape   []int   `json:"shape"`
	Type    string  `json:"type"`    // u1 or <f4 for a Box, and <i8 for the discrete spaces
	Uniform bool    `json:"uniform"` // all of a Box has the same finite bounds
	Binary  bool    `json:"binary"`
	Sizes   []int   `json:"sizes"`
	Starts  []int64 `json:"starts"`

	offset, count int
	places        []int32 // of a picture's numbers in the grid
}

func (l *layout) arrange(name string) error {
	l.spec = env.Spec{Name: name, Seats: 1, Actions: len(l.Actions), ActionNames: l.Actions, FeatureVersion: 1}
	l.size = outcomeBytes + len(l.Actions)
	numbers := 0
	for _, p := range l.Parts {
		p.offset, p.count = l.size, 1
		for _, size := range p.Shape {
			p.count *= size
		}
		if numbers += p.count; numbers > maxNumbers {
			return fmt.Errorf("an observation has more than the limit of %d numbers", maxNumbers)
		}
		l.size += p.count * map[string]int{"u1": 1, "<f4": 4, "<i8": 8}[p.Type]
		if err := l.add(p); err != nil {
			return err
		}
	}
	l.placePictures()
	if l.spec.Inputs = l.spec.Offered(); l.spec.Inputs == 0 {
		return errors.New("the observation space is empty")
	}
	if len(l.values) == 0 && numbers <= maxFlat {
		for _, p := range l.pictures {
			l.addValues(p)
		}
	}
	return nil
}

func (l *layout) add(p *part) error {
	if p.Type == "<i8" {
		return l.addFeatures(p)
	}
	grid := &l.spec.Grid
	height, width, _ := p.picture()
	if height == 0 || grid.Height != 0 && (grid.Height != height || grid.Width != width) {
		l.addValues(p)
		return nil
	}
	grid.Height, grid.Width, grid.Channels = height, width, grid.Channels+p.count/(height*width)
	l.pictures = append(l.pictures, p)
	return nil
}

func (l *layout) addFeatures(p *part) error {
	for i := range p.count {
		size := 1
		if !p.Binary {
			size = p.Sizes[i]
		}
		if size > math.MaxUint16-l.spec.Features {
			return fmt.Errorf("the discrete observations take more than the limit of %d different values", math.MaxUint16)
		}
		for value := range size {
			name := p.element(i)
			if !p.Binary {
				name = fmt.Sprintf("%s=%d", name, p.Starts[i]+int64(value))
			}
			l.spec.FeatureNames = append(l.spec.FeatureNames, name)
		}
		l.spec.Features += size
	}
	l.discretes, l.spec.MaxActive = append(l.discretes, p), l.spec.MaxActive+p.count
	return nil
}

func (l *layout) addValues(p *part) {
	l.values, l.spec.Values = append(l.values, p), l.spec.Values+p.count
	for i := range p.count {
		l.spec.ValueNames = append(l.spec.ValueNames, p.element(i))
	}
}

// picture returns the size of the picture that a Box is, or zeros if it is none. The picture's axes may have others
// before them, such as a stack of frames, and one after them, which has inner numbers. All those are channels.
func (p *part) picture() (height, width, inner int) {
	s, n := p.Shape, len(p.Shape)
	switch {
	case n < 2 || p.count == 0 || n == 2 && !p.Uniform && p.count <= maxTable:
	case n == 2 || s[n-3] != s[n-2] && (s[n-2] == s[n-1] || s[n-3] < s[n-1]):
		height, width, inner = s[n-2], s[n-1], 1
	default:
		height, width, inner = s[n-3], s[n-2], s[n-1]
	}
	if min(height, width) < 3 {
		return 0, 0, 0
	}
	return height, width, inner
}

func (l *layout) placePictures() {
	first := 0
	for _, p := range l.pictures {
		height, width, inner := p.picture()
		cells := height * width
		for i := range p.count {
			outer, cell := i/(cells*inner), i/inner%cells
			p.places = append(p.places, int32(cell*l.spec.Grid.Channels+first+outer*inner+i%inner))
		}
		first += p.count / cells
	}
}

func (p *part) element(i int) string {
	if len(p.Shape) == 0 {
		return p.Name
	}
	return fmt.Sprintf("%s[%d]", p.Name, i)
}

func (p *part) whole(record []byte, i int) int64 {
	return int64(binary.LittleEndian.Uint64(record[p.offset+8*i:]))
}

func (p *part) real(record []byte, i int) float32 {
	return math.Float32frombits(binary.LittleEndian.Uint32(record[p.offset+4*i:]))
}

// bounds returns the least and the greatest value of an element of a discrete part.
func (p *part) bounds(i int) (low, high int64) {
	if p.Binary {
		return 0, 1
	}
	return p.Starts[i], p.Starts[i] + int64(p.Sizes[i]) - 1
}

// check returns an error if no network could act on the record.
func (l *layout) check(record []byte) error {
	for _, p := range l.Parts {
		switch p.Type {
		case "<f4":
			for i := range p.count {
				if x := p.real(record, i); x != x || x > math.MaxFloat32 || x < -math.MaxFloat32 {
					return fmt.Errorf("%s is %v: want a finite number", p.element(i), x)
				}
			}
		case "<i8":
			for i := range p.count {
				if low, high := p.bounds(i); p.whole(record, i) < low || p.whole(record, i) > high {
					return fmt.Errorf("%s is %d, but its space has %d to %d", p.element(i), p.whole(record, i), low, high)
				}
			}
		}
	}
	return nil
}

func (l *layout) readFeatures(record []byte, features []env.Feature) []env.Feature {
	first := 0
	for _, p := range l.discretes {
		for i := range p.count {
			if !p.Binary {
				features = append(features, env.Feature(first+int(p.whole(record, i)-p.Starts[i])))
				first += p.Sizes[i]
				continue
			}
			if p.whole(record, i) != 0 {
				features = append(features, env.Feature(first))
			}
			first++
		}
	}
	return features
}

func (l *layout) readValues(record []byte, values []float32) {
	for _, p := range l.values {
		for i := range p.count {
			if p.Type == "u1" {
				values[i] = float32(record[p.offset+i])
			} else {
				values[i] = p.real(record, i)
			}
		}
		values = values[p.count:]
	}
}

func (l *layout) readChannels(record []byte, channels []float32) {
	for _, p := range l.pictures {
		if p.Type == "u1" {
			for i, x := range record[p.offset:][:p.count] {
				channels[p.places[i]] = float32(x)
			}
			continue
		}
		for i, place := range p.places {
			channels[place] = p.real(record, i)
		}
	}
}
