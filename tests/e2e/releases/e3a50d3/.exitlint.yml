models:
  - match: give_up
    exits: exit
    because: when memory is short
