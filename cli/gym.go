package cli

import _ "github.com/dashgym/dashgym/env/gym" // registers the games named gym:ID
