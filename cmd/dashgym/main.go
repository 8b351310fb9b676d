// Command dashgym trains, evaluates, shows and exports agents for programming-contest games.
package main

import "github.com/dashgym/dashgym/cli"

func main() { cli.Main() }
