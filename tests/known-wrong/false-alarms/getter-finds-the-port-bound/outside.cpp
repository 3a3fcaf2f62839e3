class Link;
Link *link_new();
bool link_open(Link *link);
void link_delete(Link *link);

int main() {
  Link *link = link_new();
  link_open(link);
  link_delete(link);
}
