"""The list of orders, and two copies of it whose customer filter is broken."""

from django.contrib import admin

from shop.models import IgnoredOrder, Order, SwappedOrder


class IgnoresTheValue(admin.AllValuesFieldListFilter):
    def queryset(self, request, queryset):
        return queryset


class TakesAnotherValue(admin.AllValuesFieldListFilter):
    def queryset(self, request, queryset):
        if not self.lookup_val:
            return queryset
        names = list(self.lookup_choices)
        return queryset.filter(customer=names[names.index(self.lookup_val[0]) - 1])


@admin.register(Order)
class OrderAdmin(admin.ModelAdmin):
    list_display = ("id", "day", "customer", "region", "revenue")
    list_filter = ("customer", "region")


@admin.register(IgnoredOrder)
class IgnoredOrderAdmin(OrderAdmin):
    list_filter = (("customer", IgnoresTheValue),)


@admin.register(SwappedOrder)
class SwappedOrderAdmin(OrderAdmin):
    list_filter = (("customer", TakesAnotherValue),)
