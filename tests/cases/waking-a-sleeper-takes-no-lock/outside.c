extern struct mailbox inbox;
void deliver(struct mailbox *box, int letter);

int main(void) {
  for (int letter = 1; letter <= 3; letter++)
    deliver(&inbox, letter);
  return 0;
}
